"""Weka's ARFF and KEEL's .dat, which declare each column's type in a header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.tables.cells import (
    Cells,
    Repairs,
    Row,
    distinct_names,
    find_column,
    first_of,
    gather,
    listed,
    matching_columns,
)
from tamiz.tables.files import check_shape, lines_of, naming
from tamiz.tables.java_dates import read_java_dates
from tamiz.tables.numbers import to_floats

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%'"][^\s,{{}}%]*|['"]""")
_SPECIAL = re.compile(r"""['"%{]""")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_NUMBER = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|infinity)"
_MISSING = ["?", "<null>", ""]
_OMITTED = "{}"
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    labels: tuple[str, ...] = ()
    date_pattern: str = ""


def is_arff(text: bytes) -> bool:
    lines = (line.strip().lower() for line in lines_of(text))
    first = next((line for line in lines if line and line[0] != "%"), "")
    return first.startswith(("@relation", "@attribute"))


def read_arff(text: bytes, unchecked: Sequence[str]) -> Cells:
    """The typed table in an ARFF or KEEL file. Columns in `unchecked` stay text if faulty."""
    stripped = ((number, line.strip()) for number, line in enumerate(lines_of(text), start=1))
    lines = ((number, line) for number, line in stripped if line and line[0] != "%")
    attributes, order = _read_header(lines)
    names = list(attributes)
    repairs = Repairs()
    repairs.add("columns in neither @inputs nor @outputs left out", len(names) - len(order))
    # Sparse rows let a small file stand for a huge table.
    check_shape(text.count(b"\n{"), len(names))
    texts = gather(_rows(lines, list(attributes.values())), names)
    spared = {match for name in unchecked for match in matching_columns(order, name)}
    columns = {}
    for name in order:
        try:
            columns[name] = _typed(texts[name], attributes[name])
        except InputError:
            if name not in spared:
                raise
            columns[name] = texts[name]
    frame = pd.DataFrame(columns, copy=False).set_axis(distinct_names(order, repairs), axis=1)
    return Cells(frame, repairs, declared=True)


def _read_header(lines: Iterator[tuple[int, str]]) -> tuple[dict[str, _Attribute], list[str]]:
    """The attributes by name, and the names to keep with the outputs last."""
    attributes: dict[str, _Attribute] = {}
    roles: dict[str, list[str]] = {}
    for number, line in lines:
        keyword, rest = re.findall(r"(@?\w*)\s*(.*)", line)[0]
        keyword = keyword.lower().removesuffix("s")
        if keyword == "@data" and attributes:
            outputs = roles.get("@output", [])
            inputs = [name for name in roles.get("@input") or attributes if name not in outputs]
            unlisted = [] if outputs else [name for name in attributes if name not in inputs]
            return attributes, list(dict.fromkeys([*inputs, *unlisted, *outputs]))
        with naming(f"row {number}"):
            if keyword == "@attribute":
                attribute = _attribute(rest)
                if attributes.setdefault(attribute.name, attribute) is not attribute:
                    raise InputError(f"{attribute.name!r} is declared twice. Rename one.")
                check_shape(0, len(attributes))
            elif keyword in ("@input", "@output"):
                roles[keyword] = [find_column(attributes, _unquote(t)) for t in _tokens(rest)]
            elif keyword != "@relation":
                raise InputError(f"expected @attribute, or @data after it, not {line[:40]!r}.")
    raise InputError("it has no @data line. Check that it was saved in full.")


def _attribute(declaration: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(declaration)
    if not match:
        raise InputError("@attribute needs a name and a type.")
    name, rest = _unquote(match[1]), match[2]
    if rest.startswith("{"):
        return _Attribute(name, "nominal", _labels(name, rest))
    kind = re.split(r"[^a-z]", rest.lower())[0]
    if kind in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric")
    if kind == "string":
        return _Attribute(name, kind)
    if kind == "date":
        pattern = [*_tokens(rest[len(kind) :]), "yyyy-MM-dd'T'HH:mm:ss"][0]
        return _Attribute(name, kind, date_pattern=_unquote(pattern))
    raise InputError(
        f"{name!r} has the type {rest[:40]!r}, which cannot be read. Use numeric, string, date "
        "or a list of labels in braces, and put quotes round a name with spaces."
    )


def _labels(name: str, declaration: str) -> tuple[str, ...]:
    inside, closed, _ = declaration[1:].partition("}")
    # KEEL has neither quotes nor comments, so only commas part its labels.
    if closed and "," in inside and not re.search(r"""(^|[\s,])['"]""", inside):
        labels = [label.strip() for label in inside.split(",") if label.strip()]
    elif "}" in (tokens := _tokens(declaration)):
        labels = [_unquote(token) for token in tokens[1 : tokens.index("}")]]
    else:
        raise InputError(f"the labels of {name!r} lack a closing brace. Put them all on one line.")
    return tuple(dict.fromkeys(labels))


def _tokens(text: str) -> list[str]:
    tokens = [token for token in _TOKEN.findall(text) if token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise InputError("a quotation mark is never closed. Close it or remove it.")
    return tokens


def _unquote(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _rows(lines: Iterator[tuple[int, str]], attributes: list[_Attribute]) -> Iterator[Row]:
    """Rows of a cell for each attribute, still in their quotes."""
    width = len(attributes)
    # In a declared label such as <5%, the sign opens no comment.
    plain = [
        {label for label in each.labels if _SPECIAL.search(label, 1) and label[0] not in "'\""}
        for each in attributes
    ]
    for number, line in lines:
        cells = line.split(",")
        if len(cells) != width or (
            _SPECIAL.search(line)
            and any(
                _SPECIAL.search(cell) and cell.strip() not in labels
                for cell, labels in zip(cells, plain, strict=True)
            )
        ):
            with naming(f"row {number}"):
                cells = _cells(_tokens(line), width)
        yield number, cells


def _cells(tokens: list[str], width: int) -> list[str]:
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        if not re.fullmatch(r"1(\.0*)?", tokens[-2]):
            raise InputError(
                f"it has the weight {tokens[-2]!r}, but Tamiz counts every row once. Remove the "
                "weights in braces, repeating the rows that should count more."
            )
        tokens = tokens[:-3]
    if tokens[:1] == ["{"] and tokens[-1] == "}":
        return _dense(tokens[1:-1], width)
    if len(tokens) != width:
        raise InputError(
            f"it has {len(tokens)} values, but {width} attributes are declared. "
            "Write ? for a missing value and put quotes round one with spaces or commas."
        )
    return tokens


def _dense(sparse: list[str], width: int) -> list[str]:
    indices = [int(token) if re.fullmatch("[0-9]{1,9}", token) else width for token in sparse[::2]]
    if len(sparse) % 2 or len(set(indices)) < len(indices) or max(indices, default=0) >= width:
        raise InputError(
            f"a sparse row needs pairs of an index, from 0 to {width - 1}, and a value. Correct it."
        )
    cells = [_OMITTED] * width
    for index, value in zip(indices, sparse[1::2], strict=True):
        cells[index] = value
    return cells


def _typed(texts: pd.Series, attribute: _Attribute) -> pd.Series:
    if attribute.kind == "numeric":
        return _numbers(texts)
    codes, tokens = pd.factorize(texts)
    # What a sparse row omits is zero, which for labels means the first.
    special: dict[str, str | None] = dict.fromkeys(_MISSING)
    special[_OMITTED] = attribute.labels[0] if attribute.labels else None
    distinct = pd.Index([special.get(token, _unquote(token)) for token in tokens], dtype="str")
    if attribute.kind == "string":
        return pd.Series(distinct[codes], index=texts.index)
    if attribute.kind == "date":
        values = read_java_dates(distinct, attribute.date_pattern)
        fault = "is not a date in the declared pattern. Correct it"
    else:
        labels = pd.Index(attribute.labels, dtype="str")
        values = pd.Categorical.from_codes(labels.get_indexer(distinct), labels)
        fault = f"is not among the declared labels {listed(attribute.labels)}. Correct or add it"
    wrong = np.asarray(values.isna() & distinct.notna())
    if wrong.any():
        raise InputError(f"{first_of(texts, wrong[codes])} {fault}.")
    return pd.Series(values[codes], index=texts.index)


def _numbers(texts: pd.Series) -> pd.Series:
    plain = texts.str.strip("'\"").str.lower().str.replace(_OMITTED, "0")
    plain = plain.mask(plain.isin([*_MISSING, "nan"]))
    wrong = plain.notna() & ~plain.str.fullmatch(_NUMBER + "[df]?")
    if wrong.any():
        raise InputError(f"{first_of(texts, wrong)} is not a number. Correct it or write ?.")
    return to_floats(plain.str.rstrip("df"))
