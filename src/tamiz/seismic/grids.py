"""The cells, regular in latitude and longitude, on which forecasts are mapped and tested."""

from dataclasses import dataclass

import numpy as np
import shapely

from tamiz.seismic.outlines import EARTH_RADIUS_KM, near
lazy from tamiz.seismic.zones import Zone

# A point on a line of the grid belongs to the cell north or east of it, despite rounding.
_NUDGE = 1e-7


@dataclass(frozen=True)
class Grid:
    """The cells that overlap a zone, numbered west to east within rows from south to north.

    Attributes
    ----------
    step : float
        A cell's side in degrees.
    first_row, first_column : int
        The south-west corner of the box around the cells, in steps from (0, 0).
    numbers : ndarray of shape (rows, columns)
        Each cell's number within that box, or -1 where the zone has none.
    shares : ndarray of shape (n_cells,)
        The part of each cell that lies in the zone.

    Examples
    --------
    >>> from tamiz.seismic.zones import Zone
    >>> grid = Grid.over(Zone("small", 0.0, 0.0, radius_km=5))
    >>> len(grid), grid.locate(np.array([0.01, 3.0]), np.array([-0.01, 3.0])).tolist()
    (4, [2, -1])
    """

    step: float
    first_row: int
    first_column: int
    numbers: np.ndarray
    shares: np.ndarray

    @classmethod
    def over(cls, zone: Zone, step: float = 0.1) -> Grid:
        """The grid of a zone, with lines at whole multiples of `step` degrees."""
        outline = zone.outline
        west, south, east, north = np.array(outline.bounds) / step
        columns = np.arange(np.floor(west + _NUDGE), np.ceil(east - _NUDGE))[: round(360 / step)]
        rows = np.arange(np.floor(south + _NUDGE), np.ceil(north - _NUDGE))
        x, y = np.meshgrid((columns + 0.5) * step, (rows + 0.5) * step)
        shares = shapely.intersects_xy(outline, x, y).astype(float)
        cut = shapely.intersects_xy(outline.boundary.buffer(step), x, y)
        x, y, half = x[cut], y[cut], step / 2
        boxes = shapely.box(x - half, y - half, x + half, y + half)
        shares[cut] = shapely.area(shapely.intersection(boxes, outline)) / step**2
        used = shares > 1e-9
        numbers = np.where(used, np.cumsum(used).reshape(used.shape) - 1, -1).astype(np.int32)
        return cls(step, int(rows[0]), int(columns[0]), numbers, shares[used].clip(max=1))

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def south(self) -> np.ndarray:
        """The latitude of each cell's southern side."""
        return np.round((self.first_row + np.nonzero(self.numbers >= 0)[0]) * self.step, 6)

    @property
    def west(self) -> np.ndarray:
        """The longitude of each cell's western side, from -180 to below 180."""
        west = (self.first_column + np.nonzero(self.numbers >= 0)[1]) * self.step
        return np.round(near(west + self.step / 2, 0) - self.step / 2, 6)

    @property
    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's middle latitude and longitude."""
        return self.south + self.step / 2, self.west + self.step / 2

    @property
    def area_km2(self) -> np.ndarray:
        """The area of each cell that lies in the zone."""
        south, side = np.radians(self.south), np.radians(self.step)
        return self.shares * EARTH_RADIUS_KM**2 * side * (np.sin(south + side) - np.sin(south))

    def locate(self, latitudes: np.ndarray, longitudes: np.ndarray) -> np.ndarray:
        """The number of the cell that holds each point, or -1."""
        found = self._look_up(latitudes, longitudes, _NUDGE, _NUDGE)
        # A point on the zone's northern or eastern edge has no cell beyond it.
        for north, east in [(-_NUDGE, _NUDGE), (_NUDGE, -_NUDGE), (-_NUDGE, -_NUDGE)]:
            lost = found < 0
            found[lost] = self._look_up(latitudes[lost], longitudes[lost], north, east)
        return found

    def _look_up(self, y: np.ndarray, x: np.ndarray, north: float, east: float) -> np.ndarray:
        row = np.floor(y / self.step + north).astype(np.int64) - self.first_row
        column = np.floor(x / self.step + east).astype(np.int64) - self.first_column
        column %= round(360 / self.step)
        n_rows, n_columns = self.numbers.shape
        inside = (row >= 0) & (row < n_rows) & (column < n_columns)
        return np.where(inside, self.numbers[row * inside, column * inside], -1)

    def picture(self, values: np.ndarray) -> np.ndarray:
        """One value a cell, laid out as `numbers` is, with NaN outside the zone."""
        return np.append(values, np.nan)[self.numbers]
