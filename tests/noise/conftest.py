import numpy as np
import pandas as pd
import pytest

import tamiz


@pytest.fixture
def study(monkeypatch):
    """A brief noise study, whose charts are not drawn."""
    monkeypatch.setattr("tamiz.report.page.draw", lambda request: "<svg/>")

    def run(*tables, **options):
        brief = {"splits": 1, "repeats": 4, "level": [20, 50], "jobs": 1, "quiet": True}
        return tamiz.noise(*tables, **brief | options)

    return run


@pytest.fixture
def line():
    """y = 3 a + b exactly, and c plays no part. Each input runs from 0 to 1."""
    values = np.random.default_rng(0).random((400, 3))
    values[:2] = [[0], [1]]
    frame = pd.DataFrame(values, columns=["a", "b", "c"])
    return frame.assign(y=3 * frame["a"] + frame["b"])


@pytest.fixture
def mixed():
    """Two classes, from a number and a label."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"depth": rng.random(200), "soil": rng.choice(["clay", "sand"], 200)})
    wet = frame["depth"] + 0.3 * (frame["soil"] == "clay") > 0.7
    return frame.assign(state=np.where(wet, "wet", "dry"))
