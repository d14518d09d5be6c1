"""A user's table, read and given its roles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from tamiz.core.errors import InputError
from tamiz.core.schema import Schema, is_nominal, label_text
from tamiz.evaluation.splits import FEWEST_ROWS
from tamiz.runs.results.common import TableDescription
from tamiz.tables.batches import find_batches, find_series
from tamiz.tables.date_parts import DateParts
from tamiz.tables.encoding import encode_like
from tamiz.tables.files import naming
from tamiz.tables.likeness import Scores, label_codes
from tamiz.tables.new_rows import held_like
from tamiz.tables.profile import profile
from tamiz.tables.reading import as_frame, read_table
from tamiz.tables.roles import Roles, choose_inputs, is_identifier
from tamiz.tables.timing import find_time
lazy from tamiz.engine.events import Progress
lazy from tamiz.studies.common.settings import TableSettings
lazy from tamiz.studies.common.sources import Source


def roles_in(settings: TableSettings) -> Roles:
    singles = map(settings.column, ("group", "time", "by", "size"))
    return Roles(settings.target, settings.input, settings.ignore, *singles)


def read_source(source: Source, settings: TableSettings) -> pd.DataFrame:
    """With the inputs and targets named, a fault in any other column does no harm."""
    read = read_table if source.is_file else as_frame
    needed = roles_in(settings).used if settings.input and settings.target else None
    return read(
        source.data,
        nominal=settings.nominal,
        ignore=settings.ignore,
        needed=needed,
        **settings.reading,
    )


def described(
    name: str, progress: Progress, frame: pd.DataFrame, *others: pd.DataFrame
) -> TableDescription:
    """A table's profile, and the repairs to it and to its test files, which are also announced."""
    repairs = sum((Counter(read.attrs.get("repairs", {})) for read in (frame, *others)), Counter())
    for repair, count in repairs.items():
        progress.say(f"{name}: {repair} ({count:,}).")
    return TableDescription(name, len(frame), dict(repairs), profile(frame))


@dataclass(frozen=True)
class Table:
    """Rows and the part that each column plays.

    The frame's index is each row's position in its file. Where files prescribe the splits,
    `given` has a number for each row: twice its split, plus 1 if it is a test row.
    `found` says which of "group" and "time" the user did not name, and `label` is a batch label
    that would otherwise be an input. `date_parts` are the time and the columns that divide it.
    """

    name: str
    frame: pd.DataFrame
    targets: list[str]
    inputs: list[str]
    group: str | None = None
    time: str | None = None
    by: str | None = None
    given: np.ndarray | None = None
    notices: list[str] = field(default_factory=list)
    found: tuple[str, ...] = ()
    label: str | None = None
    identifiers: list[str] = field(default_factory=list)
    date_parts: DateParts = field(default_factory=DateParts)

    @classmethod
    def of(cls, name: str, frame: pd.DataFrame, settings: TableSettings) -> Table:
        with naming(name):
            roles = roles_in(settings).spelled_as(frame.columns)
            placed = (*roles.ignored, roles.group, roles.time, roles.by)
            others = [column for column in frame.columns if column not in placed]
            roles = replace(roles, targets=roles.targets or others[-1:]).spelled_as(frame.columns)
            set_aside = [*roles.ignored, *filter(None, [roles.group])]
            inputs, notices = choose_inputs(frame, roles.inputs, roles.targets, set_aside)
        table = cls(
            name, frame, roles.targets, inputs, roles.group, roles.time, roles.by, None, notices
        )
        table = table.with_found(roles, independent=settings.independent)
        unused = frame.columns.difference([*table.inputs, *roles.targets], sort=False)
        naming_rows = [c for c in unused if c in (table.group, table.by) or is_identifier(frame[c])]
        return replace(table, identifiers=naming_rows)

    @property
    def time_columns(self) -> list[str]:
        return self.date_parts.names or list(filter(None, [self.time]))

    def series(self) -> str | None:
        """The input that names each row's batch, if later rows of known batches are tested."""
        if self.group or not self.time:
            return None
        inputs = [name for name in self.inputs if name not in self.time_columns]
        return find_series(Scores(self.frame, self.targets), inputs, self.time_columns)

    def with_found(self, roles: Roles, *, independent: bool) -> Table:
        """With the batches and the time that the rows show, where the user named none.

        Any column can show them: ignoring a patient's number does not make the visits independent.
        """
        taken = (*roles.targets, self.group, self.time, self.by, roles.size)
        table, columns = self, [name for name in self.frame.columns if name not in taken]
        if self.time:
            table = replace(self, date_parts=DateParts.of(self.frame, self.time, columns))
            columns = [name for name in columns if name not in table.time_columns]
        if independent:
            return table
        scores = Scores(self.frame, self.targets)
        batches = None if self.group else find_batches(scores, columns)
        group = batches.column if batches else self.group
        if not self.time and (time := find_time(scores, columns, group)):
            parts = DateParts.of(scores.frame, time, columns)
            table = replace(table, time=time, date_parts=parts, found=("time",))
            if batches and group in table.time_columns:
                others = find_batches(scores, [c for c in columns if c not in table.time_columns])
                batches = others if others and others.named else None
        if batches:
            only_names = batches.is_label and batches.column not in roles.inputs
            label = batches.column if only_names and batches.column in self.inputs else None
            inputs = [name for name in self.inputs if name != label]
            # With nothing else to predict from, the label's own effect is the question.
            if inputs:
                found = (*table.found, "group")
                table = replace(
                    table, group=batches.column, inputs=inputs, found=found, label=label
                )
        return table

    def without_found(self, role: str) -> Table:
        """As it would be had its "group" or its "time" not been found."""
        found = tuple(other for other in self.found if other != role)
        if role == "time":
            return replace(self, time=None, date_parts=DateParts(), found=found)
        inputs = [name for name in self.frame.columns if name in (*self.inputs, self.label)]
        return replace(self, group=None, inputs=inputs, found=found, label=None)

    def with_splits(self, pairs: Sequence[tuple[pd.DataFrame, pd.DataFrame]]) -> Table:
        """This table's roles, over (training, test) frames that prescribe the splits."""
        for role in self.found:
            if not self._files_keep_to(role, *pairs[0]):
                return self.without_found(role).with_splits(pairs)
        used = [*self.inputs, *self.targets, self.group, *self.time_columns, self.by]
        names = [name for name in self.frame.columns if name in used]
        schema = Schema.of(self.frame[names])
        with naming(f"{self.name}, test file"):
            parts = [held_like(each, self.frame, names) for pair in pairs for each in pair]
        frame = pd.concat(parts)
        frame.attrs = self.frame.attrs
        for name, labels in zip(names, schema.levels, strict=True):
            if labels is not None:
                frame[name] = _as_labels(frame[name], labels)
            elif is_nominal(frame[name]):
                frame[name] = Schema([name], [None]).encode(frame[[name]])[:, 0]
        given = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return replace(self, frame=frame, given=given)

    def _files_keep_to(self, role: str, training: pd.DataFrame, test: pd.DataFrame) -> bool:
        """The user's own split says what the question is: new batches or not, later or not."""
        column = getattr(self, role)
        if column not in test or test[column].dtype.kind != training[column].dtype.kind:
            return False
        if role == "time":
            return bool(test[column].min() >= training[column].max())
        return not test[column].dropna().isin(training[column]).any()

    def title(self, target: str, *, among_others: bool) -> str:
        """The shortest name that tells this target's data set from the rest."""
        if len(self.targets) == 1:
            return self.name
        return f"{self.name}: {target}" if among_others else target

    def training_file(self) -> pd.DataFrame:
        return self.frame if self.given is None else self.frame[self.given == 0]

    def rows(self, keep: np.ndarray, **changes: Any) -> Table:
        given = None if self.given is None else self.given[keep]
        return replace(self, frame=self.frame.iloc[keep], given=given, **changes)

    def by_value(self) -> list[tuple[str, Table]]:
        """The rows of each value of the `by` column, which is then no input."""
        if self.by is None:
            return []
        codes, values = pd.factorize(self.frame[self.by], sort=True)
        if len(values) * FEWEST_ROWS > len(codes) * 4:
            raise InputError(
                f"{self.name}: --by {self.by} has {len(values)} values in {len(codes)} rows, too "
                "many to study each. Choose a column with few values."
            )
        inputs = [name for name in self.inputs if name != self.by]
        return [
            (f"{self.by}={label_text(value)}", self.rows(np.flatnonzero(codes == i), inputs=inputs))
            for i, value in enumerate(values)
        ]

    def known(self, target: str) -> Table:
        """The rows that have a target (and a time, if there is a time column), oldest first."""
        table = self
        for column in filter(None, (target, self.time)):
            missing = table.frame[column].isna().to_numpy()
            if missing.any():
                notice = (
                    f"{missing.sum():,} of {len(missing):,} rows have no {column} and are left out."
                )
                table = table.rows(np.flatnonzero(~missing), notices=[*table.notices, notice])
        if len(table.frame) < FEWEST_ROWS:
            raise InputError(
                f"Only {len(table.frame)} rows have a value of {target!r}. Choosing a model and "
                f"testing it needs at least {FEWEST_ROWS}."
            )
        return table.rows(np.argsort(table.times(), kind="stable")) if self.time else table

    def times(self) -> np.ndarray:
        if self.date_parts.columns:
            return self.date_parts.times(self.frame)
        column = self.frame[self.time]
        if is_nominal(column):
            raise InputError(
                f"--time {self.time} holds labels such as {str(column.iloc[0])!r}. "
                "It needs dates or numbers."
            )
        return Schema.numeric(1).encode(column.to_frame())[:, 0]

    def groups(self) -> np.ndarray | None:
        if self.group is None:
            return None
        if "group" in self.found:
            return label_codes(self.frame[self.group])
        codes = pd.factorize(self.frame[self.group])[0]
        if (codes < 0).any():
            raise InputError(
                f"Column {self.group!r}, data row {self.frame.index[codes.argmin()] + 1}: the "
                "group is missing. Fill it in or remove the row."
            )
        return codes


def _as_labels(column: pd.Series, labels: list[str]) -> pd.Categorical:
    """`labels` first, in order; then any that only other files have."""
    codes = encode_like(Schema([column.name], [labels]), column.to_frame())[:, 0]
    new = np.isnan(codes) & column.notna().to_numpy()
    extra_codes, extra = pd.factorize(column[new].astype(object).map(label_text))
    codes[new] = len(labels) + extra_codes
    return pd.Categorical.from_codes(np.nan_to_num(codes, nan=-1).astype(int), [*labels, *extra])
