"""What a `quake` study asks of one zone, and the inputs from which it is answered."""

from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from tamiz.core.stored import stored
from tamiz.seismic.features.indicators import indicators
from tamiz.seismic.history import History
lazy from tamiz.seismic.zones import Zone


@stored("question")
@dataclass(frozen=True)
class Question:
    """Will there be an earthquake of this magnitude, in this zone, within the horizon?"""

    zone: Zone
    magnitude: float
    horizon: float
    mc: float
    delta_m: float
    extra: bool
    characteristic_band: tuple[float, float]

    def history(self, catalog: pd.DataFrame) -> History:
        return History.of(catalog, self.zone, self.mc, self.delta_m)

    def indicators(self, history: History, times: np.ndarray) -> pd.DataFrame:
        band = self.characteristic_band
        return indicators(
            history, times, self.magnitude, extra=self.extra, characteristic_band=band
        )

    def inputs(self, table: pd.DataFrame, probabilities: np.ndarray) -> pd.DataFrame:
        """The indicators and, among the extra ones, the log of the ETAS model's hazard."""
        return table.assign(log_etas=np.log10(-np.log1p(-probabilities))) if self.extra else table
