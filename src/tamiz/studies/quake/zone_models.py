"""One zone's events, its default target, and its models as they stood at each cut."""

import math

import numpy as np
lazy import pandas as pd

from tamiz.core.errors import InputError
from tamiz.methods.fitting import one_thread
from tamiz.seismic.features.indicators import FIRST_ROW
from tamiz.seismic.forecasting.surroundings import Surroundings
from tamiz.seismic.quality import day_text
from tamiz.seismic.selection import select_events
from tamiz.seismic.spacetime.fitting import Fitted, fit
from tamiz.seismic.spacetime.process import Process
lazy from tamiz.seismic.zones import Zone
lazy from tamiz.studies.quake.settings import QuakeSettings

_FEWEST_EVENTS = FIRST_ROW + 30
_TESTABLE_WINDOWS = 30
_RARE_SHARE = 0.15


class ZoneModels:
    """Shared by all of a zone's target magnitudes. Nothing after `cut` decides anything."""

    def __init__(
        self, catalog: pd.DataFrame, zone: Zone, settings: QuakeSettings, cut: float
    ) -> None:
        self.zone, self.settings, self.cut = zone, settings, cut
        self.chosen = select_events(catalog, zone, settings, cut)
        self.history = history = self.chosen.history
        count = int(history.count(cut) - np.searchsorted(history.days, self.chosen.start))
        if count < _FEWEST_EVENTS:
            raise InputError(
                f"Too few events: the zone has {count} at or above Mc {history.mc:g} before the "
                f"test cut of {day_text(cut)}, and {_FEWEST_EVENTS} are needed. Widen the zone, "
                "lower --mc or use a longer catalog."
            )
        self.around = Surroundings.of(catalog, zone, settings, self.chosen, cut)
        self._fits: dict[float, Fitted] = {}

    def fitted(self, until: float) -> Fitted:
        """The models of the events before a day."""
        if until not in self._fits:
            # Kernels that do not gain on all the training years are not tried on fewer.
            richer = until == self.cut or self.fitted(self.cut).model.network is not None
            with one_thread():
                self._fits[until] = fit(
                    self.around.history,
                    self.around.region,
                    start=self.chosen.start,
                    until=until,
                    seed=self.settings.seed,
                    richer=richer,
                )
        return self._fits[until]

    def process(self, until: float) -> Process:
        return Process(self.fitted(until).model, self.around.history)

    def usual_magnitude(self) -> float:
        """The largest half magnitude that fell in 30 separate windows before the cut.

        A short catalog needs only 15% of its windows. Tenths are tried if no half will do.
        """
        history, start, horizon = self.history, self.chosen.start, self.settings.horizon
        trained = (history.days >= start) & (history.days < self.cut)
        windows = (history.days - start) // horizon
        needed = min(_TESTABLE_WINDOWS, _RARE_SHARE * (self.cut - start) / horizon)
        lowest = math.floor(history.mc * 10 + 1e-6) + 1
        for step in (5, 1):
            for tenths in range(95, lowest - 1, -step):
                if len(np.unique(windows[trained & history.is_target(tenths / 10)])) >= needed:
                    return tenths / 10
        return lowest / 10
