"""The user's spreadsheet, with the part that each column can play."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import Schema, is_nominal
from tamiz.core.wording import some
from tamiz.evaluation.splits import FEWEST_ROWS
from tamiz.methods.preparations import ZeroAsMissing
from tamiz.studies.common.table import Table, roles_in
from tamiz.studies.relate import advice
from tamiz.studies.relate.totals import find_totals
from tamiz.tables.roles import is_identifier
from tamiz.tables.targets import holds_classes
lazy from tamiz.runs.results.relate import Total
lazy from tamiz.studies.relate.settings import RelateSettings

MOST_LABELS = 25
MOST_COLUMNS = 500
MUTE = "mostly empty"


@dataclass(frozen=True)
class Sheet:
    """`table.inputs` and `table.targets` overlap: a column is an input for all but itself.

    Attributes
    ----------
    left_out : the names of the unused columns, by reason.
    zeroed : the columns in which a zero means "not recorded", with how many zeros each had.
    totals : those of the whole table, for the report and the map.
    numbers, allowed : the columns that can be in a total, and those that are inputs even so.
    """

    table: Table
    size: str | None
    left_out: dict[str, list[str]]
    zeroed: dict[str, int]
    totals: list[Total]
    numbers: list[str]
    allowed: list[str | None]
    notices: list[str]

    @property
    def columns(self) -> list[str]:
        used = {*self.table.inputs, *self.table.targets}
        return [name for name in self.table.frame.columns if name in used]

    @property
    def quantities(self) -> list[str]:
        return [name for name in self.columns if _is_number(self.table.frame[name])]

    def inputs_for(self, table: Table, target: str, test: np.ndarray | None = None) -> list[str]:
        """Without the totals and copies that give the target away, as all but `test` rows show."""
        totals = self.totals
        if test is not None:
            totals = find_totals(self.numbers, encoded(self.table.frame[self.numbers].drop(test)))
        barred = [target, *_barred(totals, self.allowed).get(target, ())]
        return [name for name in table.inputs if name not in barred]


def encoded(frame: pd.DataFrame) -> np.ndarray:
    return Schema.of(frame).encode(frame)


def lay_out(name: str, frame: pd.DataFrame, settings: RelateSettings) -> Sheet:
    if len(frame) < FEWEST_ROWS:
        raise InputError(
            f"There are only {len(frame)} rows. Choosing a model and testing it needs at least "
            f"{FEWEST_ROWS}: add more past jobs."
        )
    roles = roles_in(settings).spelled_as(frame.columns)
    size, by, group, targets, inputs = (
        roles.size,
        roles.by,
        roles.group,
        roles.targets,
        roles.inputs,
    )
    named = [column for column in (*targets, *inputs, size, by) if column]
    if clash := [c for c in named if c in roles.ignored]:
        raise InputError(f"Column {clash[0]!r} is given two parts that exclude each other.")
    whole, frame = frame, frame.drop(columns=[c for c in roles.ignored if c != group])
    numbers = [c for c in frame.columns if _is_number(frame[c]) and c not in (by, group)]
    zeroed = _blank_zeros(frame, numbers) if settings.zero_missing else {}
    notices = _blank_bad_sizes(frame, size) if size else []
    left_out: dict[str, list[str]] = {}
    usable: list[str] = []
    for column in frame.columns:
        reason = None if column in named else _why_unusable(frame[column], settings.mute)
        if column == group and column not in named:
            reason = "the groups"
        (left_out.setdefault(reason, []) if reason else usable).append(column)
    table = _with_roles(
        Table(name, frame, targets, inputs, group, roles.time, by), usable, size, left_out
    )
    table = replace(table, frame=whole.assign(**frame))
    table = table.with_found(roles, independent=settings.independent)
    if not targets:
        estimated = [c for c in table.targets if c not in (table.group, *table.time_columns)]
        table = replace(table, targets=estimated or table.targets)
    if table.label:
        left_out["the groups"] = [table.label]
    notices += advice.about_zeros(frame[[column for column in numbers if column in usable]])
    totals = find_totals(numbers, encoded(frame[numbers]))
    totals = [t for t in totals if t.name in usable and any(part in usable for part in t.parts)]
    return Sheet(table, size, left_out, zeroed, totals, numbers, [*inputs, size], notices)


def _with_roles(
    asked: Table, usable: list[str], size: str | None, left_out: dict[str, list[str]]
) -> Table:
    """The table with the targets and inputs that the user did not name filled in."""
    frame = asked.frame
    for target in asked.targets:
        if not _is_number(frame[target]):
            raise InputError(
                f"--target {target} holds labels or dates, and relate estimates quantities. "
                "Use `tamiz compare` for it."
            )
    given = [*asked.inputs, size, asked.by] if asked.inputs else [asked.by]
    targets = asked.targets or [
        c for c in usable if c not in given and _is_number(frame[c]) and not holds_classes(frame[c])
    ]
    inputs = [c for c in usable if c not in asked.targets and (c in given or not asked.inputs)]
    n_used = len({*inputs, *targets})
    if not targets or not inputs or n_used < 2:
        reasons = "".join(f" Left out as {why}: {some(names)}." for why, names in left_out.items())
        raise InputError(
            f"A quantity to estimate and another column to estimate it from are needed.{reasons} "
            "Name columns with --target and --input, or raise --mute."
        )
    if n_used > MOST_COLUMNS:
        raise InputError(
            f"{n_used:,} columns are too many to relate pair by pair. Keep up to {MOST_COLUMNS} "
            "with --target and --input, or use `tamiz compare`."
        )
    return replace(asked, targets=targets, inputs=inputs)


def _is_number(column: pd.Series) -> bool:
    return not (is_nominal(column) or pd.api.types.is_datetime64_any_dtype(column))


def _why_unusable(column: pd.Series, mute: float) -> str | None:
    if column.isna().mean() > mute:
        return MUTE
    if column.count() < FEWEST_ROWS:
        return f"having under {FEWEST_ROWS} values"
    if column.nunique() < 2:
        return "constant"
    if is_identifier(column):
        return "identifiers or free text"
    if is_nominal(column) and column.nunique() > MOST_LABELS:
        return f"text with over {MOST_LABELS} different values"
    return None


def _blank_zeros(frame: pd.DataFrame, numbers: list[str]) -> dict[str, int]:
    if not numbers:
        return {}
    applies = ZeroAsMissing().fit(encoded(frame[numbers])).applies_
    zeros = {c: int((frame[c] == 0).sum()) for c, on in zip(numbers, applies, strict=True) if on}
    for column in zeros:
        frame[column] = frame[column].astype(float).replace(0, np.nan)
    return zeros


def _blank_bad_sizes(frame: pd.DataFrame, size: str) -> list[str]:
    if not _is_number(frame[size]):
        raise InputError(f"--size {size} holds labels or dates. Choose a column of numbers.")
    frame[size] = frame[size].astype(float).where(lambda sizes: sizes > 0)
    n_known = frame[size].count()
    if n_known < FEWEST_ROWS:
        raise InputError(
            f"--size {size} is above zero in only {n_known} rows, and {FEWEST_ROWS} are needed. "
            "Fill it in, or leave out --size."
        )
    if n_known == len(frame):
        return []
    return [
        f"The size, {size}, is empty, zero or negative in {len(frame) - n_known} of {len(frame)} "
        "rows. It counts as not recorded there."
    ]


def _barred(totals: list[Total], allowed: list[str | None]) -> dict[str, list[str]]:
    """A total is not known before its parts, so it is no input for them unless it was asked for."""
    pairs = [(part, total.name) for total in totals for part in total.parts]
    pairs += [(total.name, total.parts[0]) for total in totals if len(total.parts) == 1]
    barred: dict[str, list[str]] = {}
    # The list grows as it is read, since a grand total also holds the parts of its subtotals.
    for part, whole in pairs:
        if whole not in (part, *barred.get(part, ())):
            barred.setdefault(part, []).append(whole)
            pairs += [(part, total.name) for total in totals if whole in total.parts]
    return {part: [w for w in wholes if w not in allowed] for part, wholes in barred.items()}
