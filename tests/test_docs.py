"""Each page's `sh` and `python` examples run as written, in order, in an empty folder."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tamiz.methods.names import METHODS

DOCS = Path(__file__).parents[1] / "docs"
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = {page.name: page.read_text(encoding="utf-8") for page in sorted(DOCS.glob("*.md"))}


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [name for name, text in PAGES.items() if EXAMPLE.search(text)],
    ids=lambda page: page + " with imblearn" * ("from imblearn" in PAGES[page]),
)
def test_examples_run(page, tmp_path, monkeypatch):
    if "from imblearn" in PAGES[page]:
        pytest.importorskip("imblearn")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in EXAMPLE.findall(PAGES[page]):
        if language == "python":
            exec(compile(code, page, "exec"), names)
        else:
            done = subprocess.run(["sh", "-ec", code], capture_output=True, text=True, check=False)
            assert done.returncode == 0, done.stderr


def test_every_method_is_documented():
    written = "".join(text for name, text in PAGES.items() if not name.startswith("api"))
    assert [name for name in METHODS if f"`{name}`" not in written] == []


def test_the_reference_is_that_of_the_docstrings():
    made = runpy.run_path(str(DOCS.parent / "scripts/write_reference.py"))["pages"]()
    stale = [name for name, parts in made.items() if PAGES[name] != "\n\n".join(parts) + "\n"]
    assert not stale, "Run scripts/write_reference.py."


def test_links_lead_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
