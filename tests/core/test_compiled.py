"""Numba's cache, tried on a small package of two files in processes of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import tamiz
from tamiz.core.compiled import imported_by

KERNEL = """
from tamiz.core.compiled import compiled
from toy.constants import FACTOR

@compiled
def scale(x):
    return FACTOR * x
"""
CALL = "from toy.kernel import scale; print(scale(5), len(scale.stats.cache_hits))"


@pytest.fixture
def toy(tmp_path):
    package = tmp_path / "toy"
    package.mkdir()
    for name, text in {"__init__": "", "constants": "FACTOR = 2", "kernel": KERNEL}.items():
        (package / f"{name}.py").write_text(text)
    return package


def result_and_cache_hits(toy, before="", **variables):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA")} | variables
    command = [sys.executable, "-B", "-c", before + CALL]
    done = subprocess.run(command, cwd=toy.parent, env=environment, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.strip()


def test_a_change_to_another_file_is_compiled(toy):
    assert result_and_cache_hits(toy) == "10 0"
    (toy / "unrelated.py").write_text("")
    assert result_and_cache_hits(toy) == "10 1"
    (toy / "constants.py").write_text("FACTOR = 3")
    assert result_and_cache_hits(toy) == "15 0"
    assert len(list(toy.rglob("*.nbc"))) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="blocks Linux's cache folder")
def test_it_runs_with_no_folder_to_write_to(toy):
    (toy / "__pycache__").write_text("a file is in the way")
    assert result_and_cache_hits(toy, XDG_CACHE_HOME=str(toy / "__pycache__")) == "10 0"


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_it_runs_when_the_cache_cannot_grow(toy):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); "
    assert result_and_cache_hits(toy, limit) == "10 0"
    assert not list(toy.rglob("*.nbc"))


def test_the_growth_kernel_follows_the_rules_that_are_passed_to_it():
    names = imported_by("tamiz.trees.growth")
    assert {"tamiz.trees.c45", "tamiz.trees.gain", "tamiz.trees.m5_split"} <= names
    assert not any(name.startswith(("tamiz.report", "tamiz.studies")) for name in names)


def test_no_kernel_is_cached_in_another_way():
    sources = Path(tamiz.__file__).parent.rglob("*.py")
    caching = [path.parts[-2:] for path in sources if b"cache=True" in path.read_bytes()]
    assert caching == [("core", "compiled.py")]
