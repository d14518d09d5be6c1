"""Finding the rows that are totals, means and other statistics of a table's data.

A row is a summary if its numbers are the sums or means of a block of other rows, and a row of
data that looked as it does would do that very rarely. The rows beside it, such as a least
significant difference, go with it if they are unlike the data too.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tamiz.tables.cells import Cells
from tamiz.tables.clues import Clues
from tamiz.tables.coincidence import Block
from tamiz.tables.options import TableOptions

FOOTER = "totals and notes below the table skipped"

_SURE = 1e-4
_SUSPECT = 3e-3
_FOOT_ROWS = 8
_SAMPLE_ROWS = 600
_MOST_MISSES = 20
_NEAR_ROWS = 200


def without_summaries(cells: Cells, options: TableOptions) -> Cells:
    """The cells less their summary rows. The repairs also name any doubtful row that is kept."""
    frame = cells.frame
    if len(frame) < 3 or frame.empty or not _worth_searching(frame, options):
        return cells
    search = _Search(Clues(frame, options))
    found = search.run()
    at_foot = np.logical_and.accumulate(found[::-1])[::-1]
    cells.repairs.add(FOOTER, at_foot.sum())
    for rows, description in [
        (found & ~at_foot, "subtotals and other summaries skipped"),
        (search.suspect & ~found, "rows kept that may be summaries"),
    ]:
        numbers = ", ".join(map(str, frame.index[rows][:5])) + ", ..." * int(rows.sum() > 5)
        cells.repairs.add(f"{description} (row {numbers})", rows.sum())
    if found.any():
        cells.frame = frame[~found]
    return cells


def _worth_searching(frame: pd.DataFrame, options: TableOptions) -> bool:
    """A long table is searched only if something stands out at one of its ends."""
    if len(frame) <= _SAMPLE_ROWS:
        return True
    clues = Clues(frame.iloc[np.r_[0, 1 - _SAMPLE_ROWS : 0]], options)
    middle = Block(clues.numbers[1:-_FOOT_ROWS])
    for i in (0, *range(-_FOOT_ROWS, 0)):
        row = clues.numbers[i]
        marked = clues.word[i] or (clues.once[i] and (clues.named[i] or clues.level[i]))
        if marked or middle.share_outside(row, 2) > 0.5 or middle.is_central(row):
            return True
    return bool(_Search(clues).run().any())


class _Search:
    def __init__(self, clues: Clues) -> None:
        self.clues = clues
        self.n_rows = len(clues.numbers)
        self.found = np.zeros(self.n_rows, dtype=bool)
        self.suspect = np.zeros(self.n_rows, dtype=bool)

    def run(self) -> np.ndarray:
        clues = self.clues
        if not clues.numbers.size:
            return self.found
        rows = np.arange(self.n_rows)
        for family in self._families():
            self._try_family(family, rows)
            self._try_family(family[::-1], rows[::-1])
        for row in rows[-_FOOT_ROWS:]:
            self._try_alone(row, rows)
        self._try_alone(0, rows[::-1])
        self.found |= clues.certain & clues.gap
        # A word with nothing beside it may head a group, or name a formula that has no value.
        bare = np.isnan(clues.numbers).all(axis=1) & ((clues.labels >= 0).sum(axis=1) == 1)
        self.suspect |= clues.certain & clues.odd
        self.suspect |= bare & clues.once & ~clues.member & (clues.numbers.shape[1] > 1)
        return self.found

    def _families(self) -> Iterator[np.ndarray]:
        """Sets of rows that look alike and may each close, or open, a block."""
        clues = self.clues
        looks = [clues.word, clues.gap, clues.lone, clues.named, clues.apart]
        sizes = np.nan_to_num(np.abs(clues.numbers))
        looks.append((sizes > 2 * np.median(sizes, axis=0)).all(axis=1))
        for column in clues.labels.T:
            looks += [column == code for code in {column[0], *column[-3:]} - {-1}]
        for look in {look.tobytes(): look for look in looks}.values():
            if 0 < look.sum() <= self.n_rows / 2:
                yield np.flatnonzero(look)

    def _try_family(self, family: np.ndarray, order: np.ndarray) -> None:
        """Test each row against those since the last that fitted, taking them in this order."""
        start, n_misses = 0, 0
        fitted: dict[int, tuple[float, np.ndarray]] = {}
        is_member = np.isin(np.arange(self.n_rows), family)
        for row in family[~self.found[family]]:
            end = abs(row - order[0])
            chance, block = self._best_block(row, order[start:end], is_member)
            if chance < 1:
                fitted[row], start = (chance, block), end + 1
            elif (n_misses := n_misses + 1) > min(_MOST_MISSES, 4 + 3 * len(fitted)):
                break
        # Means that are each unremarkable give themselves away by closing block after block.
        together = np.prod([chance for chance, _ in fitted.values()]) * 10.0**n_misses
        regular = len(fitted) > max(1, 2 * n_misses)
        for row, (chance, block) in fitted.items():
            if not regular and self._is_like(row, block, np.setdiff1d(order, [*fitted])):
                continue
            # A row in mid-table is one of many that could have fitted.
            chance = min(3 * chance * len(family), 10 * together if regular else 1)
            if chance * self.clues.rarity(row) < _SURE:
                self._accept(row, block)

    def _try_alone(self, row: int, order: np.ndarray) -> None:
        """Test a row near an end of the table against all the data before it."""
        clues, end = self.clues, abs(row - order[0])
        if self.found[row]:
            return
        before, after = order[:end], order[end + 1 :]
        chance, block = self._best_block(row, before, clues.odd, whole=True)
        if len(block) < 2 or self._is_like(row, block):
            return
        others = [each for each in after if not self.found[each]]
        closes = all(self._goes_with(each, row, block) for each in others)
        data, numbers = Block(clues.numbers[block]), clues.numbers[row]
        if closes and row > 0 and clues.once[row]:
            self.suspect[row] |= self._stands_out(row, data)
            if clues.odd[row]:
                other = 0 if self._is_statistic(row, data) else 10 * data.chance_of_other(numbers)
                chance = min(chance, other)
        if chance >= 1:
            return
        if not closes:
            chance *= _FOOT_ROWS
        elif others and len(block) > 4 and clues.once[others].all():
            chance *= 0.01
        chance *= clues.rarity(row)
        self.suspect[row] |= chance < _SUSPECT
        if chance < _SURE:
            self._accept(row, block)

    def _stands_out(self, row: int, data: Block) -> bool:
        """Whether a last row with a word of its own is unlike the data in some other way too."""
        clues, numbers = self.clues, self.clues.numbers[row]
        if self.n_rows <= 5:
            return False
        n_known, n_usual = np.isfinite(numbers).sum(), (data.count == len(data.values)).sum()
        far = data.share_outside(numbers, 2) == 1 and (n_known > 1 or clues.odd[row])
        computed = data.chance_of_sum_or_mean(numbers, False) < 1
        computed |= data.chance_of_other(numbers) < (1 if clues.odd[row] else _SUSPECT)
        marked = clues.named[row] or clues.level[row] or clues.gap[row]
        return bool(marked or 2 * n_known < n_usual or far or computed)

    def _is_statistic(self, row: int, data: Block) -> bool:
        """Whether a last row is a statistic that its numbers alone cannot prove, as an LSD is."""
        clues, numbers = self.clues, self.clues.numbers[row]
        unlabelled = clues.gap[row] or (clues.word[row] and (clues.labels[row] < 0).all())
        outside, spread = data.share_outside(numbers, 1.5) > 0.5, data.may_be_spread(numbers)
        # "Total" or "Media" may also be a treatment, and "Urea 5%" a dose.
        if clues.level[row] and outside:
            return bool(unlabelled or spread)
        if not clues.named[row]:
            return bool(clues.gap[row] and clues.lone[row] and spread)
        known = np.isfinite(numbers) & (data.count > 1)
        if clues.certain[row]:
            # An adjusted or weighted mean is still well within the data's spread.
            near = (np.abs(numbers - data.mean) <= data.sd)[known].all()
            return bool(unlabelled or near or data.share_outside(numbers) > 0.5)
        above = (numbers > 1.5 * data.largest)[known].all() and known.sum() > 1
        return bool(unlabelled or above)

    def _best_block(
        self, row: int, before: np.ndarray, doubtful: np.ndarray, whole: bool = False
    ) -> tuple[float, np.ndarray]:
        """Of the likely blocks among the rows before this one, that which it fits best."""
        clues = self.clues
        before = before[~self.found[before]]
        plain = before[~(doubtful[before] | clues.odd[before])]
        blocks = [plain, before] if len(plain) < len(before) else [plain]
        for column in () if whole or not len(plain) else (*clues.labels.T[:2], clues.numbers[:, 0]):
            # The last group, where the statistics of earlier ones lie in between.
            changes = np.flatnonzero(column[plain] != column[plain[-1]])
            if len(changes) and column[row] == column[plain[-1]]:
                blocks.append(plain[changes[-1] + 1 :])
        near = np.arange(max(row - _NEAR_ROWS, 0), min(row + _NEAR_ROWS, self.n_rows))
        peers = near[~(doubtful[near] | self.found[near]) & (near != row)]
        best = (1.0, plain)
        for block in blocks:
            if len(block) > 1 and not self._is_like(row, block, peers):
                data = Block(clues.numbers[block])
                chance = data.chance_of_sum_or_mean(clues.numbers[row], lenient=clues.odd[row])
                best = (chance, block) if chance < best[0] else best
        return best

    def _is_like(self, row: int, block: np.ndarray, peers: np.ndarray | None = None) -> bool:
        """Whether a row has a label of its peers that is not its whole block's, as data would."""
        labels = self.clues.labels
        own, theirs = labels[row], labels[block]
        shared = ((theirs if peers is None else labels[peers]) == own).any(axis=0) & (own >= 0)
        varied = ((theirs != own) & (theirs >= 0)).any(axis=0)
        return bool(self.clues.member[row] or (shared & varied).any())

    def _accept(self, row: int, block: np.ndarray) -> None:
        self.found[row] = True
        for step in (1, -1):
            other = row + step
            while 0 <= other < self.n_rows and other not in block and not self.found[other]:
                if not self._goes_with(other, row, block):
                    unusual = self.clues.odd[other] or other >= self.n_rows - 2
                    self.suspect[other] |= unusual and other > row > block.max()
                    break
                self.found[other] = True
                other += step

    def _goes_with(self, row: int, summary: int, block: np.ndarray) -> bool:
        """Whether a row beside a summary is another statistic of the same block."""
        clues, numbers = self.clues, self.clues.numbers[row]
        if self._is_like(row, block):
            return False
        data = Block(clues.numbers[block])
        at_foot = summary >= self.n_rows - _FOOT_ROWS and row > block.max()
        if clues.named[row] or (at_foot and (clues.level[row] or clues.word[row])):
            return True
        chance = min(data.chance_of_other(numbers), data.chance_of_sum_or_mean(numbers, False))
        if chance < (0.3 if clues.odd[row] else 0.01):
            return True
        # Elsewhere than at the foot, rows unlike this block may just be the next block.
        if not at_foot and not (clues.gap[row] and clues.gap[summary]):
            return False
        if not np.isfinite(numbers).any():
            return at_foot
        return data.share_outside(numbers, 2) > 0.5
