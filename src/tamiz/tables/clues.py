"""What sets a row apart from a table's data, before its arithmetic is looked at."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tamiz.core.errors import AmbiguityError
from tamiz.tables.cells import Cells, fold
from tamiz.tables.dates import DATE
from tamiz.tables.marks import missing_labels, missing_values
from tamiz.tables.numbers import NUMBER, NumberReader, with_plain_signs
from tamiz.tables.options import TableOptions
from tamiz.tables.units import split_units

# These only add weight to what the numbers show, and are needed only where numbers are few.
_CERTAIN = (
    r"(grand |sub-?)total|total general|sum|summe|(grand |overall |trial )?mean|promedio|moyenne"
    r"|mittelwert|lsd|std\.?( dev\.?)?|desv\.?( .*|iaci[oó]n.*)?"
)
# These are also grades, treatments and varieties.
_POSSIBLE = (
    r"tota(l|ux)(s|es|e)?|s[ou]m+[ae]|gesamt|average|avg|m[eé]dia(na?)?|mittel|dms|s\.?[de]\.?[dm]?"
    r"|c\.?v\.?|m[ií]n(imum|imo)?|m[aá]x(imum|imo)?"
)
_ENDING = r"( general| geral)?( ?\(.*\))?:?"
_STATISTIC = f"({_CERTAIN}|{_POSSIBLE}){_ENDING}"
# A test's level or a bare percent sign, as in "GD 5%", "ppds (0,05)" and "VK %".
_LEVEL = r".*((^|[ (=<])(0?[.,]0[15]|[15] ?%)|[^0-9 ] ?\(?%|[^0-9 -~]0[15])\)?:?"
_MOST_COLUMNS = 30


def names_a_statistic(text: str) -> bool:
    return re.fullmatch(_STATISTIC, fold(text)) is not None


class Clues:
    """A table's first columns as numbers and labels, and which rows look unlike the rest.

    Attributes
    ----------
    numbers : ndarray of shape (n_rows, n_numeric)
    labels : ndarray of shape (n_rows, n_other)
        A code for each cell's text, or -1 if it is empty.
    gap : ndarray of bool
        Whether a row lacks a label or a leading number that most rows have.
    word : ndarray of bool
        Whether it opens with a word where other rows have a number or a date.
    lone : ndarray of bool
        Whether it has a label of its own where others share theirs, or number theirs.
    apart : ndarray of bool
        Whether it is one of a few rows after an empty one.
    once : ndarray of bool
        Whether it has a word that no other row has.
    named, certain, level : ndarray of bool
        Whether a label of it may name a statistic, can name nothing else, or is a test's level.
    member : ndarray of bool
        Whether it has a date, or a code like P13, that varies as those of other rows do.
    """

    def __init__(self, frame: pd.DataFrame, options: TableOptions) -> None:
        frame = frame.iloc[:, :_MOST_COLUMNS]
        # One long column costs far less than many short ones.
        cells = pd.concat([column for _, column in frame.items()], ignore_index=True)

        def table(values: pd.Series | np.ndarray) -> np.ndarray:
            return np.asarray(values).reshape(frame.shape, order="F")

        codes, distinct = pd.factorize(cells)
        texts = pd.Series(distinct).str.lower()
        codes = table(codes)
        absent = missing_values(texts, options.missing).to_numpy()[codes]
        values = _numbers(pd.Series(distinct), options)[codes]
        values[absent] = np.nan
        dated = texts.str.fullmatch(DATE).to_numpy()[codes]
        words = ~absent & np.isnan(values) & ~dated & ~texts.str.match("[<>≤≥]").to_numpy()[codes]
        numeric = np.isfinite(values).sum(axis=0) > (words | dated).sum(axis=0)
        typed = numeric | (dated.sum(axis=0) > words.sum(axis=0))
        # Among labels, "none" is a treatment.
        absent &= typed | missing_labels(pd.Series(distinct), options.missing).to_numpy()[codes]
        self.numbers = values[:, numeric]
        self.labels = np.where(absent, -1, codes)[:, ~numeric]

        leading = ~numeric | (np.cumsum(numeric) == 1) & (numeric.sum() > 1)
        self.gap = (absent & leading & (absent.mean(axis=0) <= 0.4)).any(axis=1)
        opening = np.cumsum(np.isfinite(values) & (np.cumsum(numeric) > 1), axis=1) == 0
        self.word = (words & typed & opening & (np.cumsum(words & typed, axis=1) == 1)).any(axis=1)
        self.word &= np.isfinite(self.numbers).any(axis=1) | (words.sum(axis=1) == 1)
        uses = np.column_stack([np.bincount(column)[column] for column in codes.T])
        digits = texts.str.contains("[0-9]").to_numpy()[codes] & ~absent
        shared, numbered = (uses > 1).mean(axis=0) >= 0.7, digits.mean(axis=0) >= 0.6
        self.lone = (words & ~typed & ((uses == 1) & shared | ~digits & numbered)).any(axis=1)
        self.once = (words & (uses == 1)).any(axis=1)
        after_blank = np.diff(frame.index, prepend=frame.index[0]) > 1
        self.apart = after_blank & (after_blank.mean() < 0.2)
        self.named = (texts.str.fullmatch(_STATISTIC).to_numpy()[codes] & words).any(axis=1)
        certain = texts.str.fullmatch(f"({_CERTAIN}){_ENDING}").to_numpy()[codes]
        self.certain = certain.any(axis=1)
        levels = texts.str.fullmatch(_LEVEL).to_numpy()[codes] & words
        self.level = (levels & (levels.mean(axis=0) <= 0.3)).any(axis=1)
        shapes = pd.factorize(texts.str.replace("[0-9]+", "0", regex=True))[0][codes]
        usual = np.column_stack([np.bincount(s)[s] > len(frame) / 2 for s in shapes.T])
        self.member = ((dated | usual & digits) & ~numeric & (uses == 1)).any(axis=1)
        self.odd = self.gap | self.word | self.lone | self.level | (self.named & self.once)

    def rarity(self, row: int) -> float:
        """Roughly how often a row of data would look like this one."""
        named = self.named[row] and self.once[row] and len(self.numbers) > 5
        weights = [
            (self.gap[row], 0.1),
            (self.word[row], 0.01 if self.once[row] else 0.1),
            (self.lone[row], 0.1),
            (self.apart[row], 0.1),
            (self.named[row], 0.001 if named else 0.1),
        ]
        return float(np.prod([weight for holds, weight in weights if holds]))


def _numbers(texts: pd.Series, options: TableOptions) -> np.ndarray:
    """Each text as a number, or NaN. A doubtful decimal mark is left for the column's reader."""
    bare, _ = split_units(with_plain_signs(texts))
    bare = bare[bare.str.fullmatch(NUMBER) & ~bare.str.match("[<>≤≥]")]
    cells = Cells(pd.DataFrame())
    try:
        values = NumberReader(cells, options).read(bare)
    except AmbiguityError:
        values = NumberReader(cells, replace(options, decimal=".")).read(bare)
    return values.where(values.abs() < 1e100).reindex(texts.index).to_numpy()
