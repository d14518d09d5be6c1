"""The world's coasts and borders, from Natural Earth."""

from pathlib import Path

import numpy as np


def lines(kind: str) -> list[np.ndarray]:
    """The "coasts" or the "borders". Each line has a row of longitude and latitude for a point."""
    with np.load(Path(__file__).with_name("outlines.npz")) as file:
        return np.split(file[kind] / 100, file[f"{kind}_lengths"].cumsum()[:-1])
