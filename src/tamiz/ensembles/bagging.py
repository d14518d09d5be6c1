"""The bagging loop, and the ways of filling its bags."""

from collections.abc import Iterator

import numpy as np

from tamiz.core.estimator import generator
from tamiz.core.stored import stored
from tamiz.core.traits import Cost
from tamiz.ensembles.base import Bag, Ensemble, draw
from tamiz.ensembles.members import support
from tamiz.ensembles.sources import msmote_source, smote_source
from tamiz.resampling.hybrid import spider_counts
from tamiz.resampling.neighbours import class_rows, nearest, points_of
lazy from tamiz.core.rows import Rows

# The members' mean confidence counts for less than one vote, so it only settles ties.
_TIE_BREAK = 0.5


class _Bagger(Ensemble):
    """Fit a member on each bag, and predict by majority. Subclasses write `_bags`."""

    def _bags(self, rows: Rows, weight: np.ndarray, rng: np.random.Generator) -> Iterator[Bag]:
        raise NotImplementedError

    def _fit(self, rows: Rows, weight: np.ndarray) -> None:
        rng = generator(self.random_state)
        for bag in self._bags(rows, weight, rng):
            self.estimators_.append(self._fit_member(bag, rng))

    def proba_rows(self, values: np.ndarray) -> np.ndarray:
        votes, confidence = np.zeros((2, len(values), len(self.seen_)))
        each_row, n_members = np.arange(len(values)), len(self.estimators_)
        for member in self.estimators_:
            shares = support(member, values, self.seen_)
            votes[each_row, shares.argmax(axis=1)] += 1
            confidence += shares
        return (votes + _TIE_BREAK * confidence / n_members) / (n_members + _TIE_BREAK)


def _with_two_classes(counts: np.ndarray, rows: Rows, rng: np.random.Generator) -> np.ndarray:
    """Counts with one row of another class added, if they hold only one class."""
    drawn = rows.y[counts > 0]
    if drawn.min() == drawn.max():
        counts[rng.choice(np.flatnonzero(rows.y != drawn[0]))] = 1
    return counts


@stored("bagging")
class Bagging(_Bagger):
    """A majority vote of classifiers fitted on bootstrap samples.

    Parameters
    ----------
    estimator : classifier, default=None
        Any scikit-learn or Tamiz classifier; by default C4.5.
    n_estimators : int, default=10
    pos_label : label, default=None
        The positive one of two classes; by default the rarer.
    random_state : int, RandomState or None, default=None

    References
    ----------
    Breiman, "Bagging predictors", Machine Learning 24, 1996.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> Bagging(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    ensemble = True
    any_classes = True

    def _bags(self, rows: Rows, weight: np.ndarray, rng: np.random.Generator) -> Iterator[Bag]:
        for _ in range(self.n_estimators):
            counts = np.bincount(rng.integers(len(rows), size=len(rows)), minlength=len(rows))
            yield Bag(rows, weight * _with_two_classes(counts, rows, rng))


class _BalancedBagger(_Bagger):
    """Each bag has equally many rows of each class. Subclasses say how many."""

    any_classes = True
    # Whether the class that sets the size goes in whole, rather than as a bootstrap sample.
    _keeps_whole = False

    def _size(self, class_sizes: np.ndarray, turn: int) -> int:
        raise NotImplementedError

    def _bags(self, rows: Rows, weight: np.ndarray, rng: np.random.Generator) -> Iterator[Bag]:
        self._note_if_positives_lead(rows)
        sizes = np.bincount(rows.y)
        codes = np.flatnonzero(sizes).tolist()
        for turn in range(1, self.n_estimators + 1):
            size = self._size(sizes[codes], turn)
            whole = self._whole_class(sizes == size) if self._keeps_whole else -1
            counts = np.zeros(len(rows), dtype=np.int64)
            for code in codes:
                counts += rows.y == code if code == whole else draw(rows, code, size, rng)
            yield Bag(rows, weight * counts)

    def _whole_class(self, right_size: np.ndarray) -> int:
        """One class only, so that bags differ even when the classes are balanced."""
        return int(np.flatnonzero(right_size)[0])


@stored("under-bagging")
class UnderBagging(_BalancedBagger):
    """Each bag has the whole smallest class, and as many rows drawn from each other class.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `Bagging`.

    References
    ----------
    Barandela, Valdovinos and Sánchez, "New applications of ensembles of classifiers", Pattern
    Analysis and Applications 6, 2003.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> UnderBagging(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    _keeps_whole = True

    def _size(self, class_sizes: np.ndarray, turn: int) -> int:
        return int(class_sizes.min())

    def _whole_class(self, right_size: np.ndarray) -> int:
        return int(np.flatnonzero(right_size)[-1])


@stored("under-bagging2")
class UnderBagging2(UnderBagging):
    """`UnderBagging` with the smallest class drawn with replacement too.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `Bagging`.

    References
    ----------
    Galar et al., "A review on ensembles for the class imbalance problem", IEEE Transactions on
    Systems, Man, and Cybernetics C 42, 2012.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> UnderBagging2(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    _keeps_whole = False


@stored("over-bagging")
class OverBagging(_BalancedBagger):
    """Each bag has the whole largest class, and as many rows drawn from each other class.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `Bagging`.

    References
    ----------
    Wang and Yao, "Diversity analysis on imbalanced data sets by using ensemble models", CIDM, 2009.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> OverBagging(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    _keeps_whole = True

    def _size(self, class_sizes: np.ndarray, turn: int) -> int:
        return int(class_sizes.max())


@stored("over-bagging2")
class OverBagging2(OverBagging):
    """`OverBagging` with the largest class drawn with replacement too.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `Bagging`.

    References
    ----------
    Galar et al., "A review on ensembles for the class imbalance problem", IEEE Transactions on
    Systems, Man, and Cybernetics C 42, 2012.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> OverBagging2(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    _keeps_whole = False


@stored("under-over-bagging")
class UnderOverBagging(_BalancedBagger):
    """Balanced bags that grow in equal steps to the size of the largest class.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `Bagging`.

    References
    ----------
    Wang and Yao, "Diversity analysis on imbalanced data sets by using ensemble models", CIDM, 2009.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> UnderOverBagging(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    def _size(self, class_sizes: np.ndarray, turn: int) -> int:
        return max(int(class_sizes.max()) * turn // self.n_estimators, 1)


@stored("smote-bagging")
class SMOTEBagging(_Bagger):
    """Balanced bags whose positive rows go from nearly all synthetic to all resampled.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `Bagging`.

    References
    ----------
    Wang and Yao, "Diversity analysis on imbalanced data sets by using ensemble models", CIDM, 2009.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> SMOTEBagging(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.002, 0.6, splits_rows=True)
    _source = staticmethod(smote_source)

    def _bags(self, rows: Rows, weight: np.ndarray, rng: np.random.Generator) -> Iterator[Bag]:
        self._note_if_positives_lead(rows)
        kept, parents = self._source(rows)
        self._note(*parents.notes)
        negatives = np.flatnonzero(kept & (rows.y == 0))
        size, typical = len(negatives), weight[class_rows(rows, 1)].mean()
        for turn in range(1, self.n_estimators + 1):
            resampled = size * turn // self.n_estimators
            counts = np.bincount(rng.choice(negatives, size), minlength=len(rows))
            bag = Bag(rows, weight * (counts + draw(rows, 1, resampled, rng)))
            yield bag.with_positives(parents.blend(size - resampled, rng), typical)


@stored("msmote-bagging")
class MSMOTEBagging(SMOTEBagging):
    """`SMOTEBagging` with MSMOTE, which avoids noisy rows.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `Bagging`.

    References
    ----------
    Galar et al., "A review on ensembles for the class imbalance problem", IEEE Transactions on
    Systems, Man, and Cybernetics C 42, 2012.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> MSMOTEBagging(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.002, 1.0, 0.02, splits_rows=True)
    _source = staticmethod(msmote_source)


@stored("iivotes")
class IIVotes(_Bagger):
    """Each bag favours the rows that the vote so far gets wrong, and goes through SPIDER.

    Błaszczyński, Deckert, Stefanowski and Wilk 2010; Breiman 1999. It stops once the smoothed out-
    of-bag error no longer falls.

    Parameters
    ----------
    estimator, n_estimators, pos_label, random_state
        As in `Bagging`.

    References
    ----------
    Błaszczyński, Deckert, Stefanowski and Wilk, "Integrating selective pre-processing of imbalanced
    data with Ivotes ensemble", RSCTC, 2010.

    Examples
    --------
    >>> X, y = [[x] for x in range(60)], ["sound"] * 45 + ["fault"] * 15
    >>> IIVotes(random_state=0).fit(X, y).predict([[5], [58]]).tolist()
    ['sound', 'fault']
    """

    cost = Cost(0.002, 1.0, 0.02, splits_rows=True)

    def _bags(self, rows: Rows, weight: np.ndarray, rng: np.random.Generator) -> Iterator[Bag]:
        error, lead = 0.5, np.zeros(len(rows))  # out-of-bag votes for a row's class, less against
        judged = np.zeros(len(rows), dtype=bool)
        for turn in range(self.n_estimators):
            chance = np.where(lead > 0, error / (1 - error), 1)
            drawn = rng.multinomial(max(len(rows) // 2, 2), chance / chance.sum())
            drawn = _with_two_classes(drawn, rows, rng)
            yield Bag(rows, weight * self._after_spider(drawn, rows))
            right = self.estimators_[-1].predict_rows(rows.values) == rows.y
            lead += np.where(right, 1, -1) * (drawn == 0)
            judged |= drawn == 0
            # A tied vote counts as half an error.
            missed = (1 - np.sign(lead[judged]).mean()) / 2 if judged.any() else 0.5
            if missed >= error:
                if turn:
                    self.estimators_.pop()
                self._note("The out-of-bag error stopped falling, so fewer members were used.")
                return
            error = 0.75 * error + 0.25 * missed

    def _after_spider(self, drawn: np.ndarray, rows: Rows) -> np.ndarray:
        # Repeats are left out of the search, or a row would vote for itself.
        index = np.flatnonzero(drawn)
        counts = drawn.copy()
        counts[index] *= spider_counts(rows.y[index], nearest(points_of(rows)[index], 3))
        if counts[class_rows(rows, 0)].any():
            return counts
        self._note("SPIDER would have removed every negative row from a bag, so it was left out.")
        return drawn
