import ast
from pathlib import Path

import tamiz

LAYERS = "cli studies report runs engine seismic evaluation methods ensembles resampling trees"
LAYERS += " tables core"


def test_imports_point_down():
    depth = {name: i for i, name in enumerate(LAYERS.split())}
    upward = []
    for layer in depth:
        for path in (Path(tamiz.__file__).parent / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("tamiz."):
                    used = node.module.split(".")[1]
                    if depth.get(used, len(depth)) < depth[layer]:
                        upward.append(f"{layer}/{path.name} imports {node.module}")
    assert upward == []
