"""The user's own advice for each class or range of a target. Tamiz writes none itself."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
lazy import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import label_text
lazy from tamiz.runs.folder import RunFolder

_FILE = "advice.json"

Case = str | int | tuple[float | str | None, float | str | None]
"""A class's label, or the two ends of a range, where None leaves an end open."""
Cases = Iterable[tuple[Case, str]]


@dataclass(frozen=True)
class Advice:
    """What to do for the class `label`, or for numbers from `lower` up to but not at `upper`."""

    text: str
    label: str | None = None
    lower: float | None = None
    upper: float | None = None

    @property
    def ends(self) -> tuple[float, float]:
        lower, upper = self.lower, self.upper
        return -math.inf if lower is None else lower, math.inf if upper is None else upper

    @property
    def case(self) -> str:
        """The class or the range, in words."""
        if self.label is not None:
            return self.label
        if self.upper is None:
            return "any value" if self.lower is None else f"{self.lower:.10g} or more"
        start = "" if self.lower is None else f"{self.lower:.10g} to "
        return f"{start}under {self.upper:.10g}"

    def overlaps(self, lower: float, upper: float) -> bool:
        """Whether it is for a range that holds any number from `lower` to `upper`."""
        return self.label is None and self.ends[0] <= upper and lower < self.ends[1]


def checked(given: Cases, classes: Sequence[str] | None) -> list[Advice]:
    """Advice for a target with these classes, or with None for numbers. Empty texts are dropped."""
    texts = [(case, text.strip()) for case, text in given if text.strip()]
    if classes:
        return [_for_class(label_text(case), text, classes) for case, text in texts]
    advice = sorted((_for_range(case, text) for case, text in texts), key=lambda each: each.ends)
    for first, second in pairwise(advice):
        if first.ends[1] > second.ends[0]:
            raise InputError(
                f"The ranges '{first.case}' and '{second.case}' overlap. End one where the next "
                "begins."
            )
    return advice


def _for_class(label: str, text: str, classes: Sequence[str]) -> Advice:
    if label not in classes:
        raise InputError(f"{label!r} is not one of the classes. There are: {', '.join(classes)}.")
    return Advice(text, label)


def _for_range(case: Case, text: str) -> Advice:
    if not isinstance(case, tuple) or len(case) != 2:
        raise InputError(f"The target is a number. Give a range such as (0, 10), not {case!r}.")
    advice = Advice(text, None, *map(_end, case))
    if advice.ends[0] >= advice.ends[1]:
        raise InputError(f"The range '{advice.case}' is empty. Put its lower end first.")
    return advice


def _end(given: float | str | None) -> float | None:
    try:
        if given is None or math.isfinite(float(given)):
            return None if given is None else float(given)
    except ValueError:
        pass
    raise InputError(f"{given!r} cannot end a range. Give a number, or nothing for an open end.")


def read(folder: RunFolder) -> dict[str, list[Advice]]:
    """Each data set's advice, by the data set's name."""
    if not (folder.path / _FILE).exists():
        return {}
    with folder.reading(_FILE):
        saved = folder.document(_FILE)
        return {name: [Advice(**fields) for fields in each] for name, each in saved.items()}


def save(folder: RunFolder, dataset: str, advice: list[Advice]) -> None:
    with folder.locked():
        everything = read(folder) | {dataset: advice}
        written = {
            name: [{k: v for k, v in vars(one).items() if v is not None} for one in each]
            for name, each in everything.items()
            if each
        }
        folder.write_json(_FILE, written, indent=2)


def with_advice(predicted: pd.DataFrame, by_target: Mapping[str, list[Advice]]) -> pd.DataFrame:
    """Add the column `advice`, if there is any. With several targets, `column` names a row's."""
    if not by_target:
        return predicted
    values, texts = predicted["prediction"], np.full(len(predicted), "", dtype=object)
    for target, advice in by_target.items():
        rows = (predicted["column"] == target).to_numpy() if "based_on" in predicted else True
        for each in advice:
            if each.label is None:
                applies = values.between(*each.ends, inclusive="left")
            else:
                applies = values.map(label_text) == each.label
            texts[rows & applies.to_numpy()] = each.text
    return predicted.assign(advice=texts)
