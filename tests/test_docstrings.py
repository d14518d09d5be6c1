"""The examples in docstrings run as written."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import tamiz

SOURCE = Path(tamiz.__file__).parents[1]
MODULES = [
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(SOURCE.glob("tamiz/**/*.py"))
    if b">>> " in path.read_bytes()
]


@pytest.mark.parametrize("module", MODULES)
def test_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.testmod(import_module(module), optionflags=flags).failed == 0
