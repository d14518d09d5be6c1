"""Typed findings to and from their two files, summary.json and details.json."""

import dataclasses
import math
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
lazy from cattrs import Converter
lazy from cattrs.preconf.json import make_converter

lazy from tamiz.runs.folder import Document


def plain(value: Any) -> Any:
    """`value` in JSON's own types, with null for what is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_documents(findings: Any) -> tuple[Document, Document]:
    """The summary and the details. In the details, a data set is found under its `file`."""
    summary, details = _fields(findings, details=False), _fields(findings, details=True)
    summary["datasets"] = [_fields(entry, details=False) for entry in findings.datasets]
    details["datasets"] = {entry.file: _fields(entry, details=True) for entry in findings.datasets}
    return plain(summary), plain(details)


def from_documents(summary: Document, details: Document) -> Any:
    """The `Findings` of the study that the summary names. Keys that it lacks are passed over."""
    findings = import_module(f"tamiz.runs.results.{summary['study']}").Findings
    entries = [entry | details["datasets"][entry["file"]] for entry in summary["datasets"]]
    return _converter().structure(summary | details | {"datasets": entries}, findings)


def _fields(record: Any, *, details: bool) -> Document:
    """A field whose default is None is written only when it applies."""
    return {
        field.name: getattr(record, field.name)
        for field in dataclasses.fields(record)
        if field.metadata.get("detail", False) == details
        if field.default is not None or getattr(record, field.name) is not None
    }


@cache
def _converter() -> Converter:
    converter = make_converter(detailed_validation=False)
    converter.register_structure_hook(float, lambda x, _: math.nan if x is None else float(x))
    converter.register_structure_hook(np.ndarray, lambda x, _: np.array(x, dtype=float))
    return converter
