"""From one data set's stored predictions to a choice, a recommendation and a comparison."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.process import Map
from tamiz.engine.baselines import simple_baselines
from tamiz.engine.cells import PROCEDURE
from tamiz.engine.dataset import Contender
from tamiz.engine.fitting import FittedCell, is_balanced
from tamiz.engine.predictions import PARTS
from tamiz.evaluation.blend import class_scores
from tamiz.evaluation.choice import choose
from tamiz.evaluation.drift import Timeline, drift_error
from tamiz.evaluation.goal import UNMET, Goal
from tamiz.evaluation.metrics import direction
from tamiz.evaluation.search import Search, Vote
from tamiz.evaluation.verdict import Difference, Evidence, paired_difference
from tamiz.methods.calibration import Calibration, rare_first
lazy from tamiz.engine.dataset import Aside
lazy from tamiz.engine.predictions import Predictions

_CALIBRATED_ROWS = 4000


class Analysis:
    """Everything is chosen on validation columns. Test columns are only ever scored.

    Attributes
    ----------
    searched, baseline, recommended : model names.
    roles : those three and any other notable model, such as "best_ppv", by role.
    votes : the votes that were formed, by name.
    others : every model that is not a cell (votes, baselines), by name.
    tested : the searched model or, if repeated splits have different winners, each one's own.
    asides : the data set's second questions, each with its own analysis.
    fitted : by name, the first test fold's models that need not be fitted again.
    winners : the vote or single cell that won in each split.
    gain : the searched model's validation gain over the baseline, corrected for luck.
    difference : its gain on the test rows.
    """

    def __init__(self, predictions: Predictions, map_: Map = map) -> None:
        self.predictions, self.dataset = predictions, predictions.dataset
        if not predictions.cells:
            failed = next(log for log in predictions.logs if log.status == "failed")
            raise InputError(
                f"No method could be fitted for {self.dataset.target!r}. "
                f"{failed.cell.name}: {failed.notes[-1]}"
            )
        self.baselines = self.dataset.baselines or simple_baselines(self.dataset)
        self.votes: dict[str, Vote] = {}
        self.others = {baseline.name: baseline for baseline in self.baselines}
        self.roles: dict[str, str] = {}
        self._calibrations: dict[tuple[str, int | None], Calibration] = {}
        self.notices: list[str] = []
        self.fitted: dict[str, FittedCell] = {}
        self.asides: list[tuple[Aside, Analysis]] = []
        self._choose(map_)
        self._compare()

    @property
    def names(self) -> list[str]:
        return [*self._position, *self.others]

    def contender(self, name: str) -> Contender:
        if name in self.others:
            return self.others[name]
        position, stored = self._position[name], self.predictions
        return Contender(name, stored.prediction[position], stored.confidence[position])

    def add_vote(self, vote: Vote) -> str:
        """Give a vote a name and a place among the results."""
        members = [self.predictions.cells[member].name for member in vote.members]
        if vote.kind == "single":
            return members[0]
        name = f"{vote.kind} of {len(members)}"
        if vote.kind == "intersection":
            name = f"intersection: {' & '.join(sorted(members))}"
        self.votes[name] = vote
        cast = vote.cast(self.predictions.prediction, self.predictions.confidence)
        self.others[name] = Contender(name, *cast)
        vars(self).pop("scores", None)
        return name

    @cached_property
    def scores(self) -> dict[str, dict[str, dict[str, float]]]:
        """Every metric of every model: `scores[part][name][metric]`."""
        prediction, confidence = _stacked([self.contender(name) for name in self.names])
        scores = {}
        for part in PARTS:
            columns = self.predictions.columns(part)
            truth = self.predictions.truth.at(columns)
            table = truth.table(prediction[:, columns], confidence[:, columns])
            rows = zip(*(column.tolist() for column in table.values()), strict=True)
            scores[part] = {
                name: dict(zip(table, row, strict=True))
                for name, row in zip(self.names, rows, strict=True)
            }
        return scores

    def calibration(self, name: str, split: int | None = None) -> Calibration:
        """What takes a model's confidences to probabilities at the real class shares.

        With `split`, it is learnt from that split's validation rows alone.
        """
        if (key := (name, split)) not in self._calibrations:
            columns, shares = self._calibration_sample
            if split is not None:
                columns = columns[self.predictions.split[columns] == split]
            scores = class_scores(self.contender(name).confidence[columns], len(shares))
            y = self.predictions.truth.y[columns]
            self._calibrations[key] = Calibration.learn(scores, y, shares, logarithmic=True)
        return self._calibrations[key]

    @cached_property
    def _calibration_sample(self) -> tuple[np.ndarray, np.ndarray]:
        """Some validation columns, and the class shares among them all."""
        columns = self.predictions.columns("validation")
        y = self.predictions.truth.y[columns]
        shares = np.bincount(y, minlength=self.dataset.n_classes) / len(y)
        return columns[rare_first(y, _CALIBRATED_ROWS, 0)], shares

    def ranked(self, part: str, names: Sequence[str]) -> list[str]:
        """Best first by the study's metric, with undefined scores last."""
        metric = self.dataset.goal.metric
        values = np.array([self.scores[part][name][metric] for name in names])
        return [names[i] for i in np.argsort(-direction(metric) * values, kind="stable")]

    @cached_property
    def _position(self) -> dict[str, int]:
        return {cell.name: position for position, cell in enumerate(self.predictions.cells)}

    def search(self, split: int | None = None, goal: Goal | None = None) -> Search:
        """The choice on one split's validation rows, among its `_rivals`, or on all."""
        stored, rivals = self.predictions, self._rivals(split)
        cells = [stored.cells[position] for position in rivals]
        columns = stored.columns("validation", split)
        return Search(
            goal or self.dataset.goal,
            stored.truth.at(columns),
            stored.prediction[np.ix_(rivals, columns)],
            stored.confidence[np.ix_(rivals, columns)],
            stored.events(columns),
            votes=self.dataset.votes,
            balanced=np.array([*map(is_balanced, cells)]) if self.dataset.blends else None,
            favoured=np.array([cell.name in self.dataset.favoured for cell in cells]),
            handicaps=self._handicaps(cell.name for cell in cells),
        )

    def _rivals(self, split: int | None) -> np.ndarray:
        """The cells that a split may choose. Another split's race has seen its test rows."""
        leaders, cells = self.dataset.leaders, self.predictions.cells
        own = [
            i
            for i, c in enumerate(cells)
            if split is None or not leaders or c.name in leaders[split]
        ]
        return np.array(own or range(len(cells)))

    def _handicaps(self, names: Iterable[str]) -> np.ndarray:
        return np.array([self.dataset.handicaps.get(name, 0.0) for name in names])

    def _choose(self, map_: Map) -> None:
        search, goal = self.search(), self.dataset.goal
        columns = self.predictions.columns("validation")
        prediction, confidence = _stacked(self.baselines)
        simple = Search(
            goal, search.truth, prediction[:, columns], confidence[:, columns], search.events,
            votes=False, handicaps=self._handicaps(b.name for b in self.baselines),
        )  # fmt: skip
        blocks = self.dataset.blocks[self.predictions.row[columns]]
        seed, timeline = self.dataset.seed, self._timeline(columns)
        independent = self.dataset.independent
        choice = choose(search, simple, blocks, seed, timeline, map_, independent=independent)
        for finalist, _ in search.finalists():
            self.add_vote(finalist)
        self.searched, self.gain = self.add_vote(choice.winner), choice.gain
        self.winners = [choice.winner] * self.dataset.n_splits
        self.baseline = self.baselines[choice.baseline].name
        # A trend or season gains most far ahead, where the short validation windows do not reach.
        trusted = choice.trusted or (
            self.dataset.patterned and choice.merit > choice.baseline_merit
        )
        self.recommended = self.searched if trusted else self.baseline
        self.roles |= {
            "recommended": self.recommended,
            "searched": self.searched,
            "baseline": self.baseline,
        }
        if goal.min_ppv is not None:
            recommended_meets = choice.trusted or choice.baseline_merit > UNMET
            self._notice_ppv(goal.min_ppv, choice.merit > UNMET, recommended_meets)
        if search.votes:
            self._choose_by_other_metrics()

    def _notice_ppv(self, min_ppv: float, searched_meets: bool, recommended_meets: bool) -> None:
        if not searched_meets:
            self.notices.append(f"No searched model reached a PPV of {min_ppv:g} in validation.")
        if not recommended_meets:
            self.notices.append(
                f"The recommended baseline did not reach a PPV of {min_ppv:g} in validation."
            )

    def _choose_by_other_metrics(self) -> None:
        for metric in ("overall", "ppv"):
            search = self.search(goal=replace(self.dataset.goal, metric=metric))
            plain = [f for f in search.finalists() if f[0].kind in ("single", "intersection")]
            vote, merit = max(plain, key=lambda finalist: finalist[1])
            if merit > UNMET:
                self.roles[f"best_{metric}"] = self.add_vote(vote)

    def _compare(self) -> None:
        dataset = self.dataset
        self.tested = self.contender(self.searched)
        if dataset.n_splits > 1:
            self.others[PROCEDURE] = afresh = self._chosen_afresh()
            if not np.array_equal(afresh.prediction, self.tested.prediction):
                self.tested = afresh
        self.difference = self._gain_over(self.baseline)
        if dataset.periods is not None:
            self._hold_to_every_baseline()
        elif dataset.batches and dataset.n_splits > 1:
            # The same few batches are validated on and tested, so the test is no fresh evidence.
            self._reach_down_to(
                self.gain.lower,
                "The test gain may be the luck of each split's choice, since validation on the "
                "same batches shows no clear gain. So the interval reaches down to validation's.",
            )

    def _hold_to_every_baseline(self) -> None:
        """Beating the constant shows nothing if the last value does as well, nor the reverse."""
        for name in (other.name for other in self.baselines if other.name != self.baseline):
            if interval := self._gain_over(name).interval():
                self._reach_down_to(
                    interval[0],
                    f"On the test rows the other baseline, {name}, is not clearly beaten, so the "
                    "interval reaches down to the gain over that.",
                )

    def _reach_down_to(self, lower: float, reason: str) -> None:
        """Widen the interval if it shows a gain that this other lower bound does not."""
        gain, interval = self.difference.value, self.difference.interval()
        if interval and lower <= 0 < interval[0] < gain:
            wider = 1.001 * (gain - lower) / (gain - interval[0])
            self.difference = replace(self.difference, error=self.difference.error * wider)
            self.notices.append(reason)

    def _gain_over(self, baseline: str) -> Difference:
        stored, dataset = self.predictions, self.dataset
        columns = stored.columns("test")
        truth, blocks = stored.truth.at(columns), dataset.blocks[stored.row[columns]]
        prediction, confidence = _stacked([self.tested, self.others[baseline]])
        evidence = Evidence.of(
            truth.y,
            truth.n_classes,
            blocks,
            in_time=dataset.times is not None and dataset.n_splits == 1,
        )
        if dataset.goal.metric in ("ppv", "npv"):
            ours, theirs = prediction[:, columns] == (dataset.goal.metric == "ppv")
            evidence = evidence.limited_by(ours, blocks).limited_by(theirs, blocks)
        difference = paired_difference(
            truth,
            dataset.goal.metric,
            prediction[:, columns],
            confidence[:, columns],
            blocks=blocks,
            splits=stored.split[columns],
            evidence=evidence,
            seed=dataset.seed,
        )
        if timeline := self._timeline(columns):
            pair = prediction[:, columns], confidence[:, columns]
            drift = drift_error(truth, dataset.goal.metric, *pair, timeline, dataset.seed)
            return replace(difference, error=np.hypot(difference.error, drift))
        return difference

    def _timeline(self, columns: np.ndarray) -> Timeline | None:
        dataset, rows = self.dataset, self.predictions.row[columns]
        if dataset.periods is None:
            return None
        cuts = np.array([fold.window[0] if fold.window else 0 for fold in dataset.folds])
        batches = None if dataset.blocks is dataset.periods else dataset.blocks[rows]
        return Timeline(dataset.periods[rows], cuts[self.predictions.fold[columns]], batches)

    def _chosen_afresh(self) -> Contender:
        """In each split, the predictions of that split's own winner."""
        stored = self.predictions
        prediction, confidence = stored.prediction[0].copy(), stored.confidence[0].copy()
        for split in range(self.dataset.n_splits):
            own = stored.split == split
            winner, _ = self.search(split).best()
            members = self._rivals(split)[list(winner.members)].tolist()
            self.winners[split] = winner = replace(winner, members=tuple(members))
            cast = winner.cast(stored.prediction[:, own], stored.confidence[:, own])
            prediction[own], confidence[own] = cast
        return Contender(PROCEDURE, prediction, confidence)


def _stacked(contenders: Sequence[Contender]) -> tuple[np.ndarray, np.ndarray]:
    prediction = np.stack([contender.prediction for contender in contenders])
    return prediction, np.stack([contender.confidence for contender in contenders])
