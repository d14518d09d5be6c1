"""What is claimed about pairs of columns: correlations, links and totals."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tamiz
from tamiz.evaluation.correlation import correlate
from tamiz.methods.preparations.dependence import dependence
from tamiz.runs.results.relate import Total
from tamiz.studies.relate.links import Links
from tamiz.studies.relate.settings import RelateSettings
from tamiz.studies.relate.sheet import lay_out
from tamiz.studies.relate.totals import find_totals


def arrows(frame, **options):
    sheet = lay_out("jobs", frame, RelateSettings(**options))
    found = Links(sheet, sheet.table, 0.05, 0).arrows(sheet.columns)
    return {(arrow.source, arrow.target): arrow.shape for arrow in found}


def test_correlations_agree_with_scipy_on_the_observed_pairs(make_jobs):
    values = make_jobs()[["area", "concrete", "floors"]].to_numpy(copy=True)
    values[::5, 0] = values[::7, 2] = np.nan
    found = correlate(values)
    x, y = values[~np.isnan(values).any(axis=1)][:, [0, 2]].T
    assert found.n[0, 2] == len(x)
    assert (found.pearson[0, 2], found.pearson_p[2, 0]) == pytest.approx(stats.pearsonr(x, y))
    assert found.spearman[0, 2] == pytest.approx(stats.spearmanr(x, y)[0])
    assert found.q[0, 1] < 0.05 < found.q[0, 2]


def test_a_few_shared_rows_are_no_correlation():
    values = np.zeros((64, 2))
    values[:3, 0] = values[1:4, 1] = 1
    found = correlate(values)
    assert found.pearson_p[0, 1] < 1e-7
    exact = stats.hypergeom.sf(1, 64, 3, 3)
    assert exact / 2 < found.spearman_p[0, 1] < exact * 4


def test_the_curve_is_a_polynomial_regression_on_ranks():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=40), rng.integers(0, 2, 40), np.ones(40)])
    y = values[:, 0] ** 2 + rng.normal(size=40)
    found = dependence(values, np.zeros(3, int), y)
    x, order = stats.rankdata(values[:, 0]), stats.rankdata(y)
    fitted = np.polynomial.Polynomial.fit(x, order, 4)(x)
    two_values = stats.spearmanr(values[:, 1], y)[0] ** 2
    assert found.shares == pytest.approx([fitted.var() / order.var(), two_values, 0])
    assert found.p_values[2] == 1


def test_curved_selection_finds_what_a_straight_line_misses(make_jobs):
    jobs = make_jobs(30)
    step = tamiz.make("select-anova", k=1, curved=True)
    assert list(step.fit_transform(jobs.drop(columns="earth"), jobs["earth"])) == ["slope"]


def test_independent_columns_are_rarely_related():
    claims = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        values = rng.lognormal(0, 1.5, (64, 10)) * (rng.random((64, 10)) < rng.uniform(0.1, 2, 10))
        values[rng.random(values.shape) < 0.2] = np.nan
        frame = pd.DataFrame(values).add_prefix("c")
        found = (correlate(values).q <= 0.05).any(), find_totals(list(frame), values), arrows(frame)
        claims += any(found)
    assert claims <= 3


def test_a_common_size_links_each_quantity_to_the_size_alone():
    rng = np.random.default_rng(0)
    area = rng.lognormal(6, 0.8, 64)
    frame = pd.DataFrame({name: area * rng.lognormal(0, 0.2, 64) for name in "abcd"})
    found = arrows(frame.assign(area=area), size="area")
    assert {pair for pair in found if pair[1] != "area"} == {("area", name) for name in "abcd"}


def test_size_and_kind_together():
    rng = np.random.default_rng(0)
    area, is_house = rng.lognormal(6, 0.6, 80), rng.random(80) < 0.5
    brick = area * np.where(is_house, 0.3, 0.1) * rng.lognormal(0, 0.1, 80)
    found = arrows(pd.DataFrame({"area": area, "house": is_house, "brick": brick}), size="area")
    assert (found["area", "brick"], found["house", "brick"]) == ("rises", "differs")


def test_repeats_of_a_group_are_no_evidence():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(14, 6))).add_prefix("c")
    repeated = frame.assign(site=range(14)).loc[np.repeat(range(14), 12)].reset_index(drop=True)
    assert arrows(repeated.drop(columns="site"))
    assert not arrows(repeated, group="site")


@pytest.mark.parametrize("empty_counts_as_zero", [True, False])
def test_a_total_is_found_despite_holes_rounding_and_a_slip(empty_counts_as_zero):
    rng = np.random.default_rng(0)
    values = rng.lognormal(3, 0.7, (64, 8)) * rng.lognormal(0, 0.7, (64, 1))
    holey = np.where(rng.random(values.shape) < 0.12, np.nan, values)
    total = np.nansum((holey if empty_counts_as_zero else values)[:, :4], axis=1)
    total[0] *= 10
    found = find_totals([*"abcdefgh", "sum"], np.column_stack([holey, total]).round(1))
    assert found == [Total("sum", list("abcd"))]


def test_nearby_values_are_no_total():
    rng = np.random.default_rng(0)
    rate = rng.uniform(2000, 9000, 64)
    values = np.column_stack([rate, rate + rng.uniform(0, 20, 64), rng.integers(1, 5, 64)])
    assert find_totals(["rate", "next rate", "quarter"], values) == []


def test_a_total_is_no_input_for_its_parts_unless_asked_for(make_jobs):
    jobs = make_jobs().eval("waste = concrete + earth")
    for options, used in (({}, False), ({"input": ["waste", "area"]}, True)):
        sheet = lay_out("jobs", jobs, RelateSettings(**options))
        assert ("waste" in sheet.inputs_for(sheet.table, "earth")) == used
