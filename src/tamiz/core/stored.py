"""Stable names for what a run folder keeps, so that classes and files are free to move."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from inspect import get_annotations, signature
from pathlib import Path


@dataclass(frozen=True)
class Record:
    """A class that can be stored, with its tag and its declared fields."""

    tag: str
    cls: type

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """What the class is built from."""
        return tuple(signature(self.cls).parameters)

    @cached_property
    def fitted(self) -> tuple[str, ...]:
        """The names ending in an underscore that the class or its bases annotate."""
        names = {name for base in self.cls.__mro__ for name in get_annotations(base)}
        return tuple(sorted(name for name in names if name.endswith("_") and name[0] != "_"))


_RECORDS: dict[str | type, Record] = {}


def stored[Class: type](tag: str) -> Callable[[Class], Class]:
    """Let a dataclass, named tuple or estimator be kept in a run folder under this tag.

    What is kept is the constructor's parameters and, of an estimator, the fitted attributes that
    its class annotates. A parameter with a default may be added later. Any other change to the tag
    or the fields needs a migration. A subclass needs a tag of its own.

    If the class has a method `check_loaded`, it is called after loading, and any exception from it
    marks the file as damaged.

    Examples
    --------
    >>> from tamiz.core.schema import Schema
    >>> record_of(Schema).tag, record_of(Schema).parameters
    ('schema', ('names', 'levels'))
    """

    def register(cls: Class) -> Class:
        if tag in _RECORDS and repr(_RECORDS[tag].cls) != repr(cls):
            raise ValueError(f"The tag {tag!r} belongs to {_RECORDS[tag].cls}.")
        _RECORDS[tag] = _RECORDS[cls] = Record(tag, cls)
        return cls

    return register


def record_of(cls: type) -> Record | None:
    """A class's record, or None if it is not stored."""
    return _RECORDS.get(cls)


def record_tagged(tag: str) -> Record:
    """A tag's record. Only the module of Tamiz that declares the tag is ever imported."""
    if tag not in _RECORDS:
        if tag not in declared_tags():
            raise ValueError(f"{tag!r} is not one of Tamiz's models")
        import_module(declared_tags()[tag])
    return _RECORDS[tag]


@cache
def declared_tags() -> dict[str, str]:
    """Each tag's module, read from the source: a hundred times quicker than importing it all."""
    package = Path(__file__).parents[1]
    return {
        tag.decode(): ".".join(path.relative_to(package.parent).with_suffix("").parts)
        for path in package.rglob("*.py")
        if path.stem != "__init__"
        for tag in re.findall(rb'\n@stored\("(.+)"\)', path.read_bytes())
    }
