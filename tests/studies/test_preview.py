import tempfile

import pytest

import tamiz
from tamiz.engine.events import Estimate
from tamiz.studies.common.preview import preview
from tamiz.studies.compare.settings import CompareSettings

STUDY = {"ignore": "amount", "prepare": "none,rus", "method": "naive-bayes"}


@pytest.mark.usefixtures("without_reports")
def test_a_preview_says_what_the_study_then_does(make_table, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    previewed = preview("compare", [make_table()], CompareSettings.checked(STUDY))
    assert list(tmp_path.iterdir()) == []
    heard = []
    run = tamiz.compare(make_table(), quiet=True, progress=heard.append, **STUDY)
    (planned,), search = previewed.datasets, run.findings.datasets[0].search
    assert (planned.n_training, planned.n_test) == (search.n_training, search.n_test)
    assert (planned.target, planned.n_cells) == ("y", run.summary["cells"]["planned"])
    assert previewed.estimate == next(event for event in heard if isinstance(event, Estimate))
