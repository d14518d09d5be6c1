"""Write the reference pages in docs/ from the docstrings. A test checks that they are current.

Usage: python scripts/write_reference.py
"""

import inspect
import re
import textwrap
from pathlib import Path

import tamiz
from tamiz.methods.names import METHODS

DOCS = Path(__file__).parents[1] / "docs"
SECTION = re.compile(r"^(\w[\w ]*)\n-+\n", re.MULTILINE)
ITEM = re.compile(r"^(\S.*)\n?((?: +.*\n?)*)", re.MULTILINE)
ORIGIN = "This page is made from the docstrings by `python scripts/write_reference.py`."


def markdown(docstring):
    """A NumPy-style docstring, with its lists as tables and its example as a block."""
    opening, *rest = SECTION.split(inspect.cleandoc(docstring).replace("``", "`"))
    parts = [opening.strip()]
    for title, body in zip(rest[::2], rest[1::2], strict=True):
        items = [(head, " ".join(text.split())) for head, text in ITEM.findall(body)]
        if title == "Examples":
            parts.append(f"```pycon\n{body.strip()}\n```")
        elif title in ("Parameters", "Attributes"):
            rows = [(*head.partition(" : ")[::2], text) for head, text in items]
            cells = [[f"`{name}`", kind, text] for name, kind, text in rows]
            lines = ["| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in cells]
            parts.append(
                "\n".join([f"| {title[:-1].lower()} | type | meaning |", "|---|---|---|", *lines])
            )
        elif title == "Returns":
            parts += [f"Returns {head}. {text}".strip() for head, text in items]
        else:
            parts.append(f"{title}: {' '.join(body.split())}")
    return "\n\n".join(parts)


def section(level, name, member):
    heading = f"{'#' * level} `{name}`"
    if inspect.isclass(member) and issubclass(member, Exception):
        return f"{heading}\n\n{member.__doc__.splitlines()[0]}"
    parameters = [p for p in inspect.signature(member).parameters.values() if p.name != "self"]
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    call = textwrap.fill(f"{name}{bare}", 96, subsequent_indent="    ")
    return f"{heading}\n\n```text\n{call}\n```\n\n{markdown(member.__doc__)}"


def pages():
    calls = [
        section(2, f"tamiz.{name}", getattr(tamiz, name)) for name in tamiz.__all__ if name != "Run"
    ]
    calls.append(section(2, "tamiz.Run", tamiz.Run))
    methods = inspect.getmembers(tamiz.Run, inspect.isfunction)
    calls += [section(3, f"Run.{name}", each) for name, each in methods if not name.startswith("_")]
    estimators = []
    for method in METHODS.values():
        paths = dict.fromkeys(filter(None, (method.classifier, method.regressor)))
        tasks = ["classification" if path == method.classifier else "regression" for path in paths]
        estimators.append(f"## `{method.name}`")
        estimators += [
            section(3, f"tamiz.{p}", method.load(t)) for p, t in zip(paths, tasks, strict=True)
        ]
    return {
        "api.md": ["# Python reference", ORIGIN, *calls],
        "api-methods.md": [
            "# Reference of the methods",
            f"`tamiz.make` gives each by its name. {ORIGIN}",
            *estimators,
        ],
    }


if __name__ == "__main__":
    for name, parts in pages().items():
        (DOCS / name).write_text("\n\n".join(parts) + "\n", encoding="utf-8")
