"""Intervals for new predictions, from the errors made on held-out rows."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy import special

from tamiz.core.stored import stored

TAILS = (0.05, 0.95)
_AROUND_A_TAIL = np.linspace(-0.025, 0.025, 5)
_LINES = [(proportion, 1.0) for proportion in (0.0, 0.5, 0.8, 0.95)]
_CURVES = list(product((0.8, 0.95, 0.99, 0.999), (0.5, 0.75, 1.0)))
_PRICE_OF_CURVE, _PRICE_OF_BANDS = 3.0, 4.0
_GROWTHS = (0.0, 0.5, 0.9, 0.99)
_ROWS_IN_A_BAND, _MOST_BANDS = 400, 8
_MOST_ROWS = 20_000
_PERSISTENT = 0.6  # errors that are worth less than this share of their number come in swings


@stored("intervals")
@dataclass(frozen=True)
class Intervals:
    """A 90% interval is the prediction plus `below` and `above` times a scale.

    Attributes
    ----------
    below, above : one value or, from many rows, one for the prediction at each of `places`.
    size, proportion, power : the scale is 1 for a prediction of the usual `size`. `proportion` of
        it follows the size, to that `power`.
    reach, growth : in time, `growth` of the variance follows how far ahead a row is, as a random
        walk's does. `reach` is the usual distance.
    nearest : a row that is nearer in time has the scale of this distance, the least that was seen.
    floor : the least that the target can be.
    smallest : a smaller prediction has the scale of this one, since few like it were seen.
    """

    below: list[float]
    above: list[float]
    places: list[float]
    size: float = 1.0
    proportion: float = 0.0
    power: float = 1.0
    reach: float = 1.0
    growth: float = 0.0
    floor: float = -np.inf
    smallest: float = 0.0
    nearest: float = 0.0

    @classmethod
    def fit(
        cls, observed: np.ndarray, predicted: np.ndarray, ahead: np.ndarray | None = None
    ) -> Intervals:
        """`ahead` is how long after its model's last training row each comes, window by window."""
        kept = slice(None, None, len(observed) // _MOST_ROWS + 1)
        predicted = np.maximum(predicted, floor_of(observed))[kept]
        errors = observed[kept] - predicted
        ahead = None if ahead is None else ahead[kept]
        size, smallest = np.abs(predicted).mean(), np.quantile(np.abs(predicted), 0.02)
        best = cls([], [], [], float(size) or 1.0, floor=floor_of(observed), smallest=smallest)

        def cost(scaled: Intervals) -> float:
            # Minus a Laplace law's log-likelihood, with the worst errors left out.
            scale = scaled._scale(predicted, ahead)
            spread = np.sort(np.abs(errors) / scale)[: int(0.95 * len(errors))].mean()
            price = _PRICE_OF_CURVE * ((scaled.proportion, scaled.power) not in _LINES)
            return len(errors) * (np.log(spread + 1e-300) + np.log(scale).mean()) + price

        if ahead is not None:
            best = replace(best, reach=float(ahead.mean()) or 1.0, nearest=float(ahead.min()))
            best = min((replace(best, growth=g) for g in _GROWTHS), key=cost)
        if not best.growth:
            best = min(
                (replace(best, proportion=p, power=k) for p, k in _LINES + _CURVES), key=cost
            )
        errors = errors / best._scale(predicted, ahead)
        enough = max(30, _PERSISTENT * len(errors))
        if ahead is not None and (freedom := _independent_errors(errors, ahead)) < enough:
            # Long swings say little of the next one's size, and nothing of its sign.
            bound = float(special.stdtrit(freedom, TAILS[1]) * np.sqrt(np.mean(errors**2)))
            return replace(best, below=[-bound], above=[bound], places=[0.0])
        return replace(best, **_tails(errors, predicted))

    def around(self, predictions: np.ndarray, ahead: np.ndarray | None = None) -> np.ndarray:
        """Lower and upper bounds, in shape (2, n_rows)."""
        predictions = np.maximum(predictions, self.floor)
        tails = [np.interp(predictions, self.places, tail) for tail in (self.below, self.above)]
        return (predictions + np.array(tails) * self._scale(predictions, ahead)).clip(self.floor)

    def _scale(self, predictions: np.ndarray, ahead: np.ndarray | None) -> np.ndarray:
        sizes = np.maximum(np.abs(predictions), self.smallest) / self.size
        scale = 1 + self.proportion * (sizes**self.power - 1)
        if ahead is None:
            return scale
        return scale * np.sqrt(1 + self.growth * (ahead.clip(self.nearest) / self.reach - 1))


def _tails(errors: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    """The scaled errors' tails: for each band of prediction, as far as the rows can tell."""
    order, n_bands = np.argsort(predicted, kind="stable"), len(errors) // _ROWS_IN_A_BAND
    varied = len(np.unique(predicted)) > 4 * _MOST_BANDS
    bands = np.array_split(order, np.clip(n_bands, 4, _MOST_BANDS) if varied else 1)
    if n_bands >= 4:
        tails = np.array([_quantiles(errors[band]) for band in bands])
    else:
        # Too few for tails of their own, so they share a shape, and a size unless that differs.
        sizes = np.array([np.abs(errors[band]).mean() + 1e-300 for band in bands])
        sizes /= sizes.mean()
        if -np.log(sizes).mean() * len(errors) < _PRICE_OF_BANDS:
            sizes[:] = 1
        scaled = np.concatenate(
            [errors[band] / size for band, size in zip(bands, sizes, strict=True)]
        )
        tails = np.outer(sizes, _quantiles(scaled))
    return {
        "below": tails[:, 0].clip(max=0).tolist(),
        "above": tails[:, 1].clip(min=0).tolist(),
        "places": [float(np.median(predicted[band])) for band in bands],
    }


def _quantiles(errors: np.ndarray) -> np.ndarray:
    """Each tail as the mean of the quantiles around it, which is steadier than one of them."""
    return np.quantile(errors, np.add.outer(TAILS, _AROUND_A_TAIL), method="weibull").mean(axis=1)


def floor_of(observed: np.ndarray) -> float:
    """Zero for a target that has never been negative."""
    return 0.0 if observed.min() >= 0 else -np.inf


def _independent_errors(errors: np.ndarray, ahead: np.ndarray) -> float:
    """How many independent values these errors are worth: at least one for each window."""
    follows = np.diff(ahead) >= 0
    together = (errors[1:] * errors[:-1])[follows].sum() / max(errors @ errors, 1e-300)
    together = float(np.clip(together * len(errors) / max(follows.sum(), 1), 0, 1))
    return max(len(errors) * (1 - together) / (1 + together), (~follows).sum() + 1.0, 3.0)
