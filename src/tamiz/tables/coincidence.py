"""How likely a row of data is to equal, by chance, a statistic of other rows."""

import warnings

import numpy as np

_MOST_DECIMALS = 6
# The width of a box as high as the peak of a normal curve, in standard deviations.
_PEAK_WIDTH = 2.5


def last_places(values: np.ndarray) -> np.ndarray:
    """The size of each value's last digit: 0.01 for 5.25, and 1 for any whole number."""
    places = np.full(values.shape, 10.0**-_MOST_DECIMALS)
    for decimals in range(_MOST_DECIMALS - 1, -1, -1):
        places[np.abs(values - values.round(decimals)) < 1e-9] = 10.0**-decimals
    return places


class Block:
    """Rows of numbers, with NaN for gaps, that another row may summarise."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.count = np.isfinite(values).sum(axis=0)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            self.low, self.high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
            self.mean, self.sd = np.nanmean(values, axis=0), np.nanstd(values, axis=0, ddof=1)
        self.total = self.mean * self.count
        self.largest = np.maximum(np.abs(self.low), np.abs(self.high))

    def chance_of_sum_or_mean(self, row: np.ndarray, lenient: bool) -> float:
        """The chance that a row of data comes as near in every column; 1 if it is not near.

        A `lenient` test allows for sums typed in by hand, and for some columns that do not fit.
        """
        places = last_places(row)
        # Each term of a series that doubles is nearly the sum of those before it.
        beyond = np.abs(row) > 2.1 * self.largest
        rounding = places * (1.0 if lenient else 0.51)
        exact = np.clip(np.abs(row) / 1e5, places / 1e3, rounding)
        slack = np.where(beyond, np.maximum(rounding, 0.05 * lenient * np.abs(row)), exact)
        # Even with a heavy tail, data reach k times their largest value less than once in k.
        times = np.where(beyond, np.abs(row) / np.maximum(self.largest, 1e-12), 1)
        sum_scale = np.maximum(np.abs(row) * times**1.5, _PEAK_WIDTH * self.sd)
        as_sum = self._chances(row, self.total, slack, sum_scale)
        as_mean = self._chances(row, self.mean, rounding, _PEAK_WIDTH * self.sd)
        return self._together(row, np.fmin(as_sum, as_mean), lenient)

    def chance_of_other(self, row: np.ndarray) -> float:
        """The same for the spread, a quartile, either extreme or the count."""
        places, scale = last_places(row), _PEAK_WIDTH * self.sd
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            quartiles = np.nanpercentile(self.values, [25, 50, 75], axis=0)
            statistics = [self.low, self.high, *quartiles, self.count]
            statistics += [self.sd, self.sd**2, self.sd / np.sqrt(self.count)]
            statistics += [self.sd * np.sqrt(1 - 1 / self.count), 100 * self.sd / self.mean]
        chances = (self._chances(row, each, 0.51 * places, scale) for each in statistics)
        return min(self._together(row, each, lenient=False) for each in chances)

    def _chances(
        self, row: np.ndarray, statistic: np.ndarray, slack: np.ndarray, scale: np.ndarray
    ) -> np.ndarray:
        """For each column, the chance of so near a miss; NaN if it misses by more than `slack`."""
        miss = np.abs(row - statistic)
        fits = miss <= slack + 1e-12 * np.abs(row)
        if not fits.any():
            return np.full(len(row), np.nan)
        # Doses of 0, 50 and 100 have a grain of 50, so a mean of 50 is no surprise.
        seen = np.nan_to_num(np.vstack([self.values[-200:], row])).clip(-1e12, 1e12)
        grain = np.gcd.reduce((seen * 10**_MOST_DECIMALS).round().astype(np.int64))
        width = np.maximum(2 * miss, np.maximum(grain, 1) / 10**_MOST_DECIMALS)
        with np.errstate(all="ignore"):
            as_near = (np.abs(self.values - row) <= width / 2).sum(axis=0) / self.count
            return np.where(fits, np.fmin(np.maximum(width / scale, as_near), 1), np.nan)

    def _together(self, row: np.ndarray, chances: np.ndarray, lenient: bool) -> float:
        judged = np.isfinite(row) & (self.count > 1)
        fits = judged & np.isfinite(chances)
        n_misses = judged.sum() - fits.sum()
        if not fits.any() or n_misses > lenient * judged.sum() / 3:
            return 1.0
        # Columns that move together, such as one yield in two units, are not separate evidence.
        varied = fits & (self.sd > 0)
        scores = np.nan_to_num((self.values - self.mean)[:, varied] / self.sd[varied])
        copies = ((scores.T @ scores / (len(scores) - 1)) ** 4).sum(axis=0).clip(1)
        return float(min(np.prod(chances[varied] ** (copies**-0.5)) * 10.0**n_misses, 1))

    def is_central(self, row: np.ndarray) -> bool:
        """Whether a row is near the mean in every column, as a weighted or adjusted mean is."""
        judged = np.isfinite(row) & (self.sd > 0)
        return bool(judged.any() and (np.abs(row - self.mean) < self.sd / 5)[judged].all())

    def may_be_spread(self, row: np.ndarray) -> bool:
        """Whether several numbers are each of the order of the spread, and far below the data."""
        fits = (row > self.sd / 10) & (row < 3 * self.sd) & (row < self.low / 4)
        return bool(fits.sum() == np.isfinite(row).sum() > 2)

    def share_outside(self, row: np.ndarray, factor: float = 1) -> float:
        """The share of a row's numbers that lie outside the block's, by more than a factor."""
        judged = np.isfinite(row) & (self.count > 0)
        low = np.where(self.low > 0, self.low / factor, self.low * factor)
        high = np.where(self.high > 0, self.high * factor, self.high / factor)
        return float(((row < low) | (row > high))[judged].mean()) if judged.any() else 0.0
