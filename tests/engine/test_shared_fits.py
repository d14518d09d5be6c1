"""A model that has been fitted once is not fitted again."""

import numpy as np
import pytest

import tamiz
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.engine.cells import Spec
from tamiz.engine.fitting import FittedCell, Prepared


def test_only_equal_rows_and_methods_share_a_model():
    values = np.column_stack([np.linspace(0, 1, 40), np.cos(np.arange(40.0))])
    values[3, 0] = 500
    rows = Rows(values, np.zeros(2, np.int64), values[:, 1] * 2, 0)
    start, linear = Prepared.of(rows, Schema.numeric(2), 0), Spec("linear")
    by_iqr, by_grubbs = (start.after(Spec(name)).fit(linear) for name in ("iqr", "grubbs"))
    assert by_iqr.estimator is by_grubbs.estimator
    assert by_iqr.preparation.steps[0].high_[0] != by_grubbs.preparation.steps[0].high_[0]
    assert start.fit(linear).estimator is not by_iqr.estimator
    assert start.after(Spec("iqr")).fit(Spec("m5p")).estimator is not by_iqr.estimator


@pytest.mark.usefixtures("without_reports")
@pytest.mark.parametrize("options", [{"prepare": "none"}, {"target": "amount", "ignore": "y"}])
def test_the_explanation_reuses_the_tested_models(make_table, monkeypatch, options):
    refits, fit = [], FittedCell.fit
    monkeypatch.setattr(FittedCell, "fit", lambda *given: refits.append(1) or fit(*given))

    def study():
        refits.clear()
        return tamiz.compare(make_table(300), jobs=1, quiet=True, **options).entry(), len(refits)

    entry, n_refits = study()
    monkeypatch.setattr("tamiz.studies.compare.plan._MOST_KEPT", 0)
    same, without_keeping = study()
    assert entry == same
    assert any(entry["importance"].values())
    assert n_refits < without_keeping
