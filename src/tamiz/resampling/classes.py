"""Which class is the positive one, and checks that samplers and classifiers share."""

from typing import Any

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.parameters import check_count, check_number
from tamiz.core.schema import label_text
lazy from tamiz.core.rows import Rows

_COUNTS = (
    "k_neighbors",
    "m_neighbors",
    "n_neighbors",
    "n_clusters",
    "n_estimators",
    "n_bags",
    "n_steps",
    "max_iter",
)
_SIZES = ("ratio", "percent", "C", "learning_rate")


def positive_codes(labels: np.ndarray, counts: np.ndarray, pos_label: Any) -> np.ndarray:
    """Code 1 for `pos_label` and 0 for the other of two sorted labels.

    By default the positive label is the rarer, and on a tie the later.
    """
    if pos_label is None:
        first_is_positive = counts[0] < counts[1]
    else:
        named = [label == pos_label or label_text(label) == str(pos_label) for label in labels]
        if not any(named):
            known = " or ".join(repr(label_text(label)) for label in labels)
            raise InputError(f"pos_label={pos_label!r} is not in the target. Use {known}.")
        first_is_positive = named[0]
    return np.array([1, 0] if first_is_positive else [0, 1])


def check_classes(method: object, rows: Rows, *, any_classes: bool = False) -> None:
    """Refuse rows of one class, and of more than two unless the method takes them."""
    name = type(method).__name__
    if not rows.n_classes:
        raise InputError(f"{name} needs classes, but the target is numeric. Use a regressor.")
    if rows.y.min() == rows.y.max():
        raise InputError(
            f"{name} needs rows of two classes, but the target has only one class. "
            "Add rows of the other class."
        )
    if rows.n_classes > 2 and not any_classes:
        raise InputError(
            f"Only binary classification is supported by {name}, but the target has "
            f"{rows.n_classes} classes. Merge them into two, or use another method."
        )


def check_parameters(method: object) -> None:
    """Refuse counts and sizes that are not above zero."""
    for name, value in vars(method).items():
        if name in _COUNTS:
            check_count(name, value)
        elif name in _SIZES and (value is not None or name != "percent"):
            check_number(name, value, above=0)
