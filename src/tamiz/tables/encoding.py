"""New rows under the codes of the training rows."""

import re

import numpy as np
import pandas as pd

from tamiz.core.schema import label_text
from tamiz.tables.cells import fold
lazy from tamiz.core.schema import Schema


def _loosely(label: str) -> str:
    """Programs write a code as 1.0 once its column has a hole."""
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", fold(label))


def encode_like(schema: Schema, frame: pd.DataFrame) -> np.ndarray:
    """Encode new rows, matching a label loosely if it has no exact match."""
    frame = frame.copy()
    for name, labels in zip(schema.names, schema.levels, strict=True):
        if labels:
            spelling = {_loosely(label): label for label in labels} | {x: x for x in labels}
            codes, distinct = pd.factorize(frame[name])
            texts = [
                spelling.get(t, spelling.get(_loosely(t), t)) for t in map(label_text, distinct)
            ]
            frame[name] = np.array([*texts, None], object)[codes]
    return schema.encode(frame)
