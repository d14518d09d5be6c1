"""Numbers as people write them: decimal commas, thousands marks and detection limits."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from tamiz.core.errors import AmbiguityError
from tamiz.tables.cells import Cells, first_of, is_text
from tamiz.tables.options import SHARE_OF_LIMIT, TableOptions

_GAP = "[ '\u2019\xa0\u202f\u2009]"
_EXPONENT = "(?:[eE][-+]?[0-9]+)?"
_LEAD = "[1-9][0-9]{0,2}"
_PLAIN = rf"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}|[iI]nf(?:inity)?)"
EITHER_WAY = rf"[-+]?{_LEAD}[.,][0-9]{{3}}"
_LIMIT = "[<>≤≥]=? *"


def _written_with(decimal: str, thousands: str) -> str:
    # In India, the digits above the thousands go in pairs.
    pairs = "(?:,[0-9]{2})*" if thousands == "," else ""
    whole = rf"(?:[0-9]+|{_LEAD}(?:{pairs}(?:[{thousands}][0-9]{{3}})+|(?:{_GAP}[0-9]{{3}})+))"
    return rf"[-+]?(?:{whole}(?:[{decimal}][0-9]+)?|[{decimal}][0-9]+){_EXPONENT}"


_WITH_POINT = f"(?:{_PLAIN}|{_written_with('.', ',')})"
_WITH_COMMA = _written_with(",", ".")
NUMBER = f"(?:{_LIMIT})?(?:{_WITH_POINT}|{_WITH_COMMA})"


def with_plain_signs(texts: pd.Series) -> pd.Series:
    """Numbers with ASCII digits and a leading hyphen, also for (12.5) and 12.5-."""
    if not texts.str.contains("^[−–(]|-$|[\uff10-\uff19]").any():
        return texts
    texts = texts.str.normalize("NFKC") if texts.str.contains("[\uff10-\uff19]").any() else texts
    # Whole numbers that are all in brackets are more likely labels.
    digits = "[0-9][0-9.,]*" if texts.str.fullmatch(NUMBER).any() else "[0-9.,]+[.,][0-9]+"
    for negative in (rf"^\(({digits})\)$", f"^({digits})-$", "^[−–](.*)"):
        texts = texts.str.replace(negative, r"-\1", regex=True)
    return texts


def to_floats(texts: pd.Series) -> pd.Series:
    """Plainly written numbers as floats, correctly rounded."""
    values = pa.array(texts).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return pd.Series(values, index=texts.index, name=texts.name)


def marks_shown(numbers: pd.Series) -> set[str]:
    """The decimal marks that some of these numbers can only be read with."""
    point, comma = numbers.str.fullmatch(_WITH_POINT), numbers.str.fullmatch(_WITH_COMMA)
    return {mark for mark, only in [(".", point & ~comma), (",", comma & ~point)] if only.any()}


class NumberReader:
    """Reads one table's numbers, letting its clear cells settle those like 1.100."""

    def __init__(self, cells: Cells, options: TableOptions) -> None:
        self.cells = cells
        self.options = options
        self.marks_used: set[str] = set()

    def read(self, texts: pd.Series, small: bool = False) -> pd.Series:
        """Floats for cells that all match NUMBER. `small` says that none reaches a thousand."""
        if small:
            texts = texts.mask(texts.str.fullmatch(EITHER_WAY), texts + "0")
        limited = texts.str.match(_LIMIT)
        if limited.any():
            return self._read_limits(texts, limited)
        doubtful = texts.str.fullmatch(EITHER_WAY)
        mark = self._decimal_mark(texts, doubtful) if doubtful.any() else "."
        if mark == "." and texts.str.fullmatch(_PLAIN).all():
            values = to_floats(texts)
            self.marks_used |= {"."} if (values % 1 > 0).any() else set()
            return values
        comma = ~texts.str.fullmatch(_WITH_POINT) | (doubtful & (mark == ","))
        ungrouped = texts.str.replace(",", "").mask(comma, texts.str.replace(".", ""))
        ungrouped = ungrouped.str.replace(_GAP, "", regex=True)
        self.marks_used |= {"," if comma.any() else "."}
        self.cells.repairs.add("thousands marks removed", (ungrouped != texts).sum())
        self.cells.repairs.add("decimal commas read", ungrouped.str.contains(",").sum())
        return to_floats(ungrouped.str.replace(",", "."))

    def _read_limits(self, texts: pd.Series, limited: pd.Series) -> pd.Series:
        choice = self.options.below_limit
        if choice is None:
            raise AmbiguityError(
                f"{first_of(texts, limited)} is a limit, not a measurement. Say what to use for "
                "such cells with --below-limit half, limit, zero or missing.",
                "below_limit",
                f"What should stand for a cell like {texts[limited].iloc[0]}?",
                list(SHARE_OF_LIMIT),
            )
        values = self.read(texts.str.replace(f"^{_LIMIT}", "", regex=True))
        below = texts.str.match("[<≤]")
        above = limited & ~below
        above_as = "missing" if choice == "missing" else "limit"
        self.cells.repairs.add(f"values below a limit read as '{choice}'", below.sum())
        self.cells.repairs.add(f"values above a limit read as '{above_as}'", above.sum())
        shares = [SHARE_OF_LIMIT[choice], SHARE_OF_LIMIT[above_as]]
        return values * np.select([below, above], shares, 1.0)

    def _decimal_mark(self, texts: pd.Series, doubtful: pd.Series) -> str:
        if self.options.decimal:
            return self.options.decimal
        marks = marks_shown(texts) or self.marks_in_table
        if len(marks) == 1:
            return next(iter(marks))
        if self.cells.point_is_usual and not texts[doubtful].str.contains(",").any():
            return "."
        raise AmbiguityError(
            f"{first_of(texts, doubtful)} could have a decimal mark or a thousands mark. "
            "Name the file's decimal mark with --decimal . or --decimal ,",
            "decimal",
            f"Which is the decimal mark in a file that has {texts[doubtful].iloc[0]}?",
            [".", ","],
        )

    @cached_property
    def marks_in_table(self) -> set[str]:
        marks: set[str] = set()
        for _, column in self.cells.frame.items():
            if is_text(column):
                texts = with_plain_signs(column[column != ""])
                if texts.str.fullmatch(NUMBER).mean() > 0.5:
                    marks |= marks_shown(texts)
        return marks
