"""The base of every map: coasts, borders, a zone's edge and a grid of rates."""

from functools import cache

import numpy as np
import shapely
from matplotlib.colors import LogNorm
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator
lazy from matplotlib.axes import Axes

from tamiz.report.drawing import GREY, INK, plain_ticks
from tamiz.report.outlines import lines
from tamiz.seismic.outlines import near
lazy from tamiz.seismic.grids import Grid
lazy from tamiz.seismic.zones import Zone

_MARGIN = 0.06
_SLIVER = 0.1
_DECADES_SHOWN = 6


class Map:
    """Draws a bounded zone on `ax`, with the land around it. Add rates and points afterwards."""

    def __init__(self, ax: Axes, zone: Zone) -> None:
        self.ax = ax
        west, south, east, north = zone.outline.bounds
        self.centre = (west + east) / 2
        margin = _MARGIN * max(east - west, north - south)
        west, east = max(west - margin, self.centre - 180), min(east + margin, self.centre + 180)
        south, north = max(south - margin, -90), min(north + margin, 90)
        for kind, width in [("coasts", 0.8), ("borders", 0.45)]:
            x, y = near(_lines(kind)[0], self.centre), _lines(kind)[1]
            shown = (x > west - 3) & (x < east + 3) & (y > south - 3) & (y < north + 3)
            shown[1:] &= ~(np.abs(np.diff(x)) > 180)
            ax.plot(np.where(shown, x, np.nan), y, color=GREY, linewidth=width, zorder=1, gid=kind)
        self.edge(zone)
        ax.set(xlim=(west, east), ylim=(south, north), xlabel="longitude", ylabel="latitude")
        ax.set_aspect(1 / max(np.cos(np.radians((south + north) / 2)), 0.2))
        ax.xaxis.set_major_locator(MaxNLocator(5))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{near(value, 0):g}"))
        ax.spines[:].set_visible(True)

    def x(self, longitudes: np.ndarray | float) -> np.ndarray:
        """Where longitudes go on this map, which the date line does not split."""
        return near(longitudes, self.centre)

    def edge(self, zone: Zone, colour: str = INK, label: str | None = None) -> None:
        """A zone's edge, dashed."""
        middle = zone.outline.centroid.x
        for ring in shapely.get_rings(shapely.get_parts(zone.outline)):
            x, y = shapely.get_coordinates(ring).T
            self.ax.plot(
                x + self.x(middle) - middle, y, "--", color=colour, linewidth=0.8, label=label
            )
            label = None

    def rates(self, grid: Grid, values: np.ndarray, label: str) -> None:
        """One positive value for each cell, on a logarithmic scale with its key."""
        n_rows, n_columns = grid.numbers.shape
        width, height = n_columns * grid.step, n_rows * grid.step
        west = float(self.x(grid.first_column * grid.step + width / 2)) - width / 2
        south = grid.first_row * grid.step
        # A cell that the zone barely touches has too few simulated events to show its rate.
        shown = grid.shares >= _SLIVER * grid.shares.max()
        top = max(float(values[shown].max()), 1e-12)
        bottom = min(
            max(float(np.quantile(values[shown], 0.1)), top / 10**_DECADES_SHOWN), top / 10
        )
        image = self.ax.imshow(
            grid.picture(np.where(shown, values.clip(min=bottom), np.nan)),
            extent=(west, west + width, south, south + height),
            origin="lower",
            aspect=self.ax.get_aspect(),
            cmap="YlOrRd",
            norm=LogNorm(bottom, top),
            interpolation="none",
            zorder=0,
        )
        key = self.ax.figure.colorbar(image, ax=self.ax, label=label, shrink=0.7)
        if top < 100 * bottom:
            key.ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        plain_ticks(key.ax.yaxis)


@cache
def _lines(kind: str) -> np.ndarray:
    """Longitudes and latitudes, with NaN between one line and the next."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([part for line in lines(kind) for part in (line, gap)]).T
