"""The shape of the package: imports point down, never in a circle, and studies stand apart."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import tamiz

LAYERS = [
    {"cli", "web"},
    *({name} for name in ["studies", "report", "runs", "engine", "seismic", "evaluation"]),
    *({name} for name in ["methods", "ensembles", "resampling", "trees", "tables", "core"]),
]
ROOT = Path(tamiz.__file__).parent
FILES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def imports(path):
    """Our modules that a file imports, inside functions and for the type checker too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in FILES)
        elif isinstance(node, ast.ImportFrom) and node.module in FILES:
            for alias in node.names:
                module = f"{node.module}.{alias.name}"
                yield module if module in FILES else node.module


GRAPH = {module: set(imports(path)) for module, path in FILES.items()}
EDGES = [(a.split("."), b.split(".")) for a, used in GRAPH.items() for b in used]


def test_imports_point_down():
    depth = {name: i for i, names in enumerate(LAYERS) for name in names} | {"__main__": -1}
    assert len(EDGES) > 500
    assert [(a, b) for a, b in EDGES if a[1:] and b[1:] and depth[b[1]] < depth[a[1]]] == []


def test_there_is_no_circle():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(FILES)


def test_no_study_imports_another():
    between = [(a, b) for a, b in EDGES if a[1:2] == b[1:2] == ["studies"] and a[2:] and b[2:]]
    assert between
    assert [(a, b) for a, b in between if b[2] not in (a[2], "common")] == []
