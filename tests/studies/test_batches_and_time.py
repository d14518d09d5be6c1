"""Rows that come in batches or in time are split so, unasked, and earn no false claim."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tamiz
from tamiz.evaluation.intervals import Intervals
from tamiz.studies.common.table import Table
from tamiz.studies.compare.settings import CompareSettings

pytestmark = pytest.mark.usefixtures("without_reports")
SIMULATED = runpy.run_path(Path(__file__).parents[2] / "benchmarks/dependence.py")
NUMBERS = {"method": "linear,reptree", "quiet": True}
CLASSES = {"method": "logistic,knn", "prepare": "none", "quiet": True}


def patients(heading="patient", seed=0):
    rng = np.random.default_rng(seed)
    each = {heading: rng.permutation(60), "age": rng.integers(20, 80, 60)}
    each |= {"height": rng.normal(170, 9, 60).round(1), "ill": rng.choice(["yes", "no"], 60)}
    visits = pd.DataFrame(each).loc[np.repeat(range(60), 6)]
    visits.insert(1, "pulse", rng.normal(70, 5, 360).round())
    return visits.sample(frac=1, random_state=rng)


def daily(**columns):
    n = len(next(iter(columns.values())))
    return pd.DataFrame({"date": pd.date_range("2020-01-01", periods=n), **columns})


@pytest.mark.parametrize("kind", SIMULATED["KINDS"])
def test_nothing_is_claimed_and_a_plain_effect_is_found(kind):
    def claims(effect, seeds):
        entries = (SIMULATED["study"](kind, "numbers", effect, s, **NUMBERS) for s in range(seeds))
        return np.array([SIMULATED["claims"](entry) for entry in entries])

    assert claims(0, 8).any(axis=1).sum() <= 1
    assert claims(6, 3).all()


@pytest.mark.parametrize("heading", ["patient", "PatientID", "k"])
def test_patients_are_kept_together(heading):
    table = patients(heading)
    run = tamiz.compare(table, **CLASSES)
    entry = run.entry()
    assert entry["split"] == {"kind": "group", "column": heading}
    assert (entry["verdict"], entry["recommended"]["name"]) == ("no_better", "constant")
    assert run.models().schema.names == ["pulse", "age", "height"]
    assert entry["known_batches"]["searched"]["test"]["balanced_accuracy"] > 0.7
    assert "--independent" in str(run)
    held = run.predictions().assign(patient=lambda p: table[heading].to_numpy()[p["row"]])
    assert held.groupby(["split", "patient"])["fold"].nunique().max() == 1


@pytest.mark.parametrize(
    "options", [{"ignore": "patient"}, {"input": ["age", "height"], "target": "ill"}]
)
def test_leaving_the_label_out_does_not_make_rows_independent(options, tmp_path):
    patients().to_csv(tmp_path / "visits.csv", index=False)
    assert (
        tamiz.compare(tmp_path / "visits.csv", **CLASSES, **options).entry()["batches"] == "patient"
    )


def test_batches_with_no_label_are_found_by_their_measurements():
    run = tamiz.compare(patients().drop(columns="patient"), **CLASSES)
    assert run.entry()["split"] == {"kind": "group", "column": "height"}
    assert "height" in run.models().schema.names


def test_independent_asks_about_known_batches():
    entry = tamiz.compare(patients(), independent=True, **CLASSES).entry()
    assert (entry["split"]["kind"], entry["verdict"]) == ("random", "beats_baseline")


def test_a_test_file_of_known_patients_is_taken_at_its_word():
    table = patients()
    entry = tamiz.compare(table[:240], test=table[240:], **CLASSES).entry()
    assert (entry["split"]["kind"], entry.get("batches")) == ("file", None)


@pytest.mark.parametrize("levels", [np.arange(25) * 10, np.arange(6), list("ABCDEFGH")])
def test_a_dose_or_a_treatment_is_no_batch(levels):
    rng = np.random.default_rng(0)
    place = np.repeat(np.linspace(0, 3, len(levels)), 20)
    table = pd.DataFrame(
        {"given": np.repeat(levels, 20), "crop": 4 * np.sin(place) + rng.normal(size=len(place))}
    )
    entry = tamiz.compare(
        table.assign(rain=rng.random(len(place))), target="crop", **NUMBERS
    ).entry()
    assert (entry["split"]["kind"], entry["verdict"]) == ("random", "beats_baseline")


@pytest.mark.parametrize(
    "arrange", [lambda t: t, lambda t: t[::-1], lambda t: t.sample(frac=1, random_state=0)]
)
def test_a_random_walk_is_no_better_than_its_last_value(arrange):
    rng = np.random.default_rng(1)
    table = daily(noise=rng.normal(size=400), price=100 + rng.normal(size=400).cumsum())
    run = tamiz.compare(arrange(table), **NUMBERS)
    entry = run.entry()
    assert entry["split"] == {"kind": "time", "column": "date"}
    assert (entry["verdict"], entry["recommended"]["name"]) == ("no_better", "last value")
    ahead = run.predict(pd.DataFrame({"date": ["2021-02-05", "2021-06-01"], "noise": 0}))
    assert ahead["prediction"].tolist() == [table["price"].iloc[-1]] * 2
    near, far = ahead["upper"] - ahead["lower"]
    assert far > 2 * near
    past = run.predict(pd.DataFrame({"date": ["2020-10-01"], "noise": 0}))
    assert (past["upper"] - past["lower"]).item() > 2 * near
    course = run.explanation().course
    assert course.observed.tolist() == table["price"].tolist()
    assert np.isnan(course.predicted).sum() == pytest.approx(267, abs=1)


def test_the_season_is_used_and_the_noise_is_not():
    rng = np.random.default_rng(0)
    season = 12 - 9 * np.cos(2 * np.pi * np.arange(1095) / 365.25)
    run = tamiz.compare(
        daily(wind=rng.gamma(2, size=1095), temp=season + rng.normal(size=1095)), **NUMBERS
    )
    assert run.entry()["recommended"]["test"]["mae"] < 1
    new = pd.DataFrame({"date": ["2023-01-01", "2023-07-02", "2023-07-02"], "wind": [1, 1, 6]})
    assert run.predict(new)["prediction"].tolist() == pytest.approx([3, 21, 21], abs=0.7)


def test_a_trend_is_carried_forward():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"year": range(1961, 2021), "rain": rng.normal(600, 99, 60)})
    run = tamiz.compare(table.assign(crop=np.arange(60) / 15 + rng.normal(0, 0.3, 60)), **NUMBERS)
    assert run.entry()["recommended"]["test"]["mae"] < 0.4


@pytest.mark.parametrize("effect", [0, 20])
def test_the_saved_model_has_learned_every_row_and_the_tested_one_stays(effect):
    rng = np.random.default_rng(0)
    promo = rng.integers(2, size=300)
    sales = 50 + effect * promo + 40 * (np.arange(300) >= 205) + rng.normal(0, 4, 300)
    run = tamiz.compare(daily(promo=promo, sales=sales), **NUMBERS)
    tomorrow = pd.DataFrame({"date": ["2020-10-27"], "promo": [0]})
    assert run.predict(tomorrow)["prediction"][0] == pytest.approx(90, abs=5)
    assert run.predict(tomorrow, tested=True)["prediction"][0] == pytest.approx(50, abs=5)
    assert "fitted again on all 300 rows" in str(run)


def test_noise_and_relate_split_as_compare_does():
    table = SIMULATED["both"](np.random.default_rng(0), 3)
    noise = tamiz.noise(table, method="linear", level=20, layout="rows", repeats=3, quiet=True)
    relate = tamiz.relate(table, target="y", method="linear", prepare="none", quiet=True)
    for entry in (noise.entry(), relate.entry()):
        assert (entry["split"], entry["batches"]) == ({"kind": "time", "column": "date"}, "site")
    for run in (noise, relate):
        assert "the latest by date" in str(run)
        assert "the same site were kept together" in str(run)
        assert "Give --independent --time date to ask" in str(run)
    estimate = relate.predict(pd.DataFrame({"x": [2.0, -2.0]}))["prediction"]
    assert estimate[0] - estimate[1] == pytest.approx(12, abs=2)


def test_independent_tables_are_left_alone(shared):
    paths = [*shared.glob("data/arff/*/*"), *shared.glob("data/keel/*/*-1tra.dat")]
    assert len(paths) > 30
    for path in paths:
        assert Table.of(path.name, tamiz.read_table(path), CompareSettings()).found == (), path


def roles(table):
    return Table.of("table", table, CompareSettings())


def found(table):
    given = roles(table)
    return given.group, given.time_columns


SPELLINGS = {
    "decimal years": lambda t: {"time": (t.year + (t.month - 1) / 12).to_numpy().round(3)},
    "year and month": lambda t: {"Year": t.year, "Month": t.month},
    "month by name": lambda t: {"mes": t.month_name(), "año": t.year},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_date_is_a_date_however_it_is_written(spelling):
    dates, rng = pd.date_range("2010-01-01", periods=120, freq="MS"), np.random.default_rng(0)
    flow = 50 + np.arange(120) / 4 + 9 * np.sin(2 * np.pi * dates.month.to_numpy() / 12)
    table = pd.DataFrame(SPELLINGS[spelling](dates)).assign(flow=flow + rng.normal(size=120))
    run = tamiz.compare(table[:108], **NUMBERS)
    assert (run.entry()["split"]["kind"], run.entry()["verdict"]) == ("time", "beats_baseline")
    assert run.predict(table[108:])["prediction"].tolist() == pytest.approx(flow[108:], abs=2)


@pytest.mark.parametrize("parts", [["year", "month", "day"], ["month", "day"], ["year", "doy"]])
def test_a_walk_dated_in_parts_has_its_last_day_as_the_baseline(parts):
    rng, dates = np.random.default_rng(1), pd.date_range("2023-02-01", periods=300)
    every = {"year": dates.year, "month": dates.month, "day": dates.day, "doy": dates.day_of_year}
    table = pd.DataFrame(every)[parts].assign(price=100 + rng.normal(size=300).cumsum())
    assert found(table) == (None, parts)
    run = tamiz.compare(table, **NUMBERS)
    assert run.entry()["verdict"] == "no_better"
    assert run.predict(table[-1:], model="baseline")["prediction"].item() == table["price"][299]


def test_a_date_in_parts_keeps_its_weekday():
    dates, rng = pd.date_range("2019-06-01", periods=500), np.random.default_rng(0)
    table = pd.DataFrame({"year": dates.year, "month": dates.month, "day": dates.day})
    births = 100.0 - 20 * (dates.day_of_week == 6)
    run = tamiz.compare(table.assign(births=births + rng.normal(size=500))[:480], **NUMBERS)
    assert run.predict(table[480:])["prediction"].tolist() == pytest.approx(births[480:], abs=2)


def test_years_are_a_calendar_under_any_time_heading_but_durations_are_not():
    rng = np.random.default_rng(0)
    annual = pd.DataFrame({"time": range(1900, 1980), "flow": np.arange(80) + rng.normal(0, 9, 80)})
    assert found(annual) == found(annual.sample(frac=1, random_state=0)) == (None, ["time"])
    stamps = pd.date_range("2024-01-01", periods=80).strftime("%Y%m%d").astype(int)
    assert found(annual.assign(time=stamps)) == (None, ["time"])
    lived = rng.exponential(1500, 900).round()
    assert found(pd.DataFrame({"time": lived, "died": lived < 1800})) == (None, [])
    born = pd.Timestamp("1950") + pd.to_timedelta(rng.choice(20000, 200, replace=False), "D")
    assert found(pd.DataFrame({"born": born, "pulse": rng.normal(size=200)})) == (None, [])


def test_numbered_batches_of_uneven_size_are_found_but_a_sorted_count_is_not():
    rng = np.random.default_rng(0)
    number = np.repeat(np.arange(1, 41), rng.geometric(0.05, 40))
    table = pd.DataFrame({"x": rng.normal(size=len(number)), "k": number})
    noise = rng.normal(size=len(number))
    assert found(table.assign(y=0.35 * rng.normal(size=41)[number] + noise))[0] == "k"
    assert found(table.assign(y=np.sqrt(number) + noise))[0] is None


@pytest.mark.parametrize(("replicates", "batches"), [(1, "mare"), (4, None)])
def test_a_few_units_that_each_have_one_series_are_batches(replicates, batches):
    rng = np.random.default_rng(0)
    unit, day = np.repeat(np.mgrid[:10, :8].reshape(2, -1), replicates, axis=1)
    size = rng.normal(0, 2, 10)[unit] + day / 4 + rng.normal(size=len(unit))
    assert found(pd.DataFrame({"mare": unit + 1, "day": day, "size": size}))[0] == batches


def test_named_subjects_with_fixed_traits_are_batches_though_the_target_hides_it():
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(12), 10)
    table = pd.DataFrame({"subject": subject, "weight": rng.normal(70, 9, 12)[subject]})
    assert found(table.assign(level=rng.normal(size=120)))[0] == "subject"


def test_a_dozen_named_subjects_are_batches_even_if_they_do_not_differ():
    x, y = np.random.default_rng(0).normal(size=(2, 96))
    assert found(pd.DataFrame({"subject": np.arange(96) % 12, "x": x, "y": y}))[0] == "subject"


def test_a_known_subject_is_known_by_its_label_and_not_by_how_large_its_number_is():
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(40), 9)
    y = rng.normal(0, 5, 40)[subject] + rng.normal(size=360)
    table = pd.DataFrame({"subject": subject, "x": rng.normal(size=360), "y": y})
    run = tamiz.compare(table, **NUMBERS)
    assert run.entry()["known_batches"]["searched"]["test"]["mae"] < 1.1
    assert "Give --independent --nominal subject to ask" in str(run)
    assert "The 90% intervals of a constant" in str(run)


def test_a_season_that_grows_with_its_trend_is_carried_forward():
    rng, month = np.random.default_rng(0), np.arange(132)
    sales = 100 * np.exp(month / 90 + 0.3 * np.sin(2 * np.pi * month / 12))
    dates = pd.date_range("2010-01-01", periods=132, freq="MS")
    table = pd.DataFrame({"date": dates, "sales": sales * rng.lognormal(0, 0.02, 132)})
    predicted = tamiz.compare(table[:120], **NUMBERS).predict(table[120:])["prediction"]
    assert predicted.tolist() == pytest.approx(sales[120:], rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_relate_estimates_a_later_job_without_looking_ahead(seed):
    rng = np.random.default_rng(seed)
    other, price = 100 + rng.normal(size=(2, 300)).cumsum(axis=1)
    table = daily(other=other, price=price)
    run = tamiz.relate(table, target="price", method="m5p", prepare="none", quiet=True)
    (job,) = run.predict(table[-1:][["date", "other"]]).to_dict("records")
    assert (job["beats_baseline"], job["model"]) == (False, "last value")
    assert job["prediction"] == price[-1]


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("start", pd.date_range("2020-01-01", periods=400)),
        ("start", pd.date_range("2020-01-01", periods=11, freq="MS")),
        ("year", np.arange(2010, 2018)),
        ("day", np.arange(11)),
        ("size", np.arange(1000, 3000, 100)),
        ("given", np.arange(20)),
    ],
)
@pytest.mark.parametrize("bend", [0, 3])
def test_a_column_whose_effect_is_smooth_stays_an_input(heading, values, bend):
    rng = np.random.default_rng(0)
    place = rng.integers(len(values), size=400)
    x, along = rng.normal(size=400), place / len(values)
    y = x + 4 * along - bend * np.abs(along - 0.5) + 0.1 * rng.normal(size=400)
    assert heading in roles(pd.DataFrame({"x": x, heading: values[place], "y": y})).inputs


def test_sampling_days_that_each_have_their_own_level_are_batches():
    rng, day = np.random.default_rng(0), np.repeat(np.arange(20), 10)
    table = pd.DataFrame({"taken": pd.date_range("2020-01-01", periods=20)[day]})
    table = table.assign(x=rng.normal(size=200), y=rng.normal(0, 2, 20)[day] + rng.normal(size=200))
    assert found(table) == ("taken", [])


@pytest.mark.parametrize(("n_treatments", "batches"), [(4, "tag"), (12, None)])
def test_plants_within_treatments_are_batches_but_a_treatment_s_code_is_not(n_treatments, batches):
    rng, plant = np.random.default_rng(0), np.repeat(np.arange(12), 7)
    table = pd.DataFrame({"tag": plant, "soil": plant % n_treatments}).map("k{}".format)
    table = table.assign(light=rng.random(84), y=rng.normal(0, 2, 12)[plant] + rng.normal(size=84))
    assert found(table)[0] == batches


def test_a_curve_sampled_on_a_schedule_is_not_split_in_time():
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(30), 25)
    time = (np.tile(np.geomspace(1, 200, 25), 30) + rng.random(750)).round(2)
    level = np.where(time < 20, time, 20 * np.exp(-(time - 20) / 8) + 1 / time)
    table = pd.DataFrame({"subject": subject, "time": time})
    assert found(table.assign(y=level * rng.lognormal(0, 0.1, 750))) == ("subject", [])


def panel(n_firms, step, effect=0):
    rng, (year, firm) = np.random.default_rng(0), np.mgrid[:36, :n_firms].reshape(2, -1)
    walks = rng.normal(0, 20, n_firms) + rng.normal(0, step, (36, n_firms)).cumsum(axis=0)
    x, noise = rng.normal(size=(2, len(year)))
    table = pd.DataFrame({"year": 1980 + year, "k": [f"F{i}" for i in firm], "x": x})
    return table.assign(y=walks.ravel() + effect * x + (step == 0) * noise)


@pytest.mark.parametrize("n_firms", [4, 20])
@pytest.mark.parametrize(("step", "name"), [(1, "batch's last value"), (0, "batch's usual value")])
def test_a_known_batch_s_baseline_is_its_own_past(n_firms, step, name):
    table = panel(n_firms, step)
    run = tamiz.compare(table, independent=True, time="year", **NUMBERS)
    assert (run.entry()["verdict"], run.entry()["baseline"]["name"]) == ("no_better", name)
    own = table["y"][table["k"] == "F2"]
    new = pd.DataFrame({"year": 2016, "k": ["F2", "other"], "x": 0})
    known, unknown = run.predict(new, model="baseline")["prediction"]
    assert known == pytest.approx(own.iloc[-1] if step else own.median())
    assert unknown == pytest.approx(table["y"][-n_firms if step else 0 :].median())


def test_the_score_for_known_batches_is_held_to_their_own_past():
    known = tamiz.compare(panel(20, 1), **NUMBERS).entry()["known_batches"]
    assert (known["verdict"], known["baseline"]["name"]) == ("no_better", "batch's last value")
    known = tamiz.compare(panel(20, 0, effect=3), **NUMBERS).entry()["known_batches"]
    assert known["verdict"] == "beats_baseline"


def test_relate_estimates_a_known_batch_by_its_own_past():
    table = panel(20, 1)
    options = {"method": "linear", "prepare": "none", "independent": True, "time": "year"}
    run = tamiz.relate(table, target="y", quiet=True, **options)
    (job,) = run.predict(table[-1:].drop(columns="y")).to_dict("records")
    assert (job["beats_baseline"], job["prediction"]) == (False, table["y"].iloc[-1])


def test_a_date_written_as_one_number_has_its_season():
    dates, rng = pd.date_range("2015-01-01", periods=300, freq="W"), np.random.default_rng(0)
    flow = 20 + 9 * np.sin(2 * np.pi * dates.day_of_year.to_numpy() / 365.25)
    table = pd.DataFrame({"when": dates.strftime("%Y%m%d").astype(int)})
    run = tamiz.compare(
        table.assign(y=flow + rng.normal(size=300))[:270], split=20180601, **NUMBERS
    )
    assert run.predict(table[270:])["prediction"].tolist() == pytest.approx(flow[270:], abs=1.5)
    assert run.estimator().predict(table[-1:]) == pytest.approx(flow[-1:], abs=1.5)


@pytest.mark.parametrize(
    ("heading", "first", "step"), [("k", 20240101, 1), ("k", 20240101, 33), ("id", 20240101, 100)]
)
def test_codes_that_look_like_dates_stay_numbers(heading, first, step, tmp_path):
    pd.DataFrame({heading: first + step * np.arange(9), "y": 1}).to_csv(tmp_path / "t.csv")
    assert tamiz.read_table(tmp_path / "t.csv")[heading].dtype == "int64"


def test_growth_that_has_slowed_goes_on_at_its_latest_pace():
    rng, quarter = np.random.default_rng(0), np.arange(200)
    trend = np.minimum(quarter, 110) / 40 + quarter / 500
    use = 10 * np.exp(trend + 0.2 * np.sin(np.pi * quarter / 2 + 1))
    table = pd.DataFrame({"year": 1960 + quarter / 4, "use": use * rng.lognormal(0, 0.02, 200)})
    predicted = tamiz.compare(table[:176], **NUMBERS).predict(table[176:], model="searched")
    assert predicted["prediction"].tolist() == pytest.approx(use[176:], rel=0.1)


def test_errors_that_come_in_swings_give_no_side_to_the_interval():
    swings = pd.Series(np.random.default_rng(0).normal(size=600)).ewm(alpha=0.3).mean().to_numpy()
    intervals = Intervals.fit(51 + swings, np.full(600, 50.0), np.tile(np.arange(1.0, 151), 4))
    assert intervals.below[0] == -intervals.above[0]


def test_an_age_beside_a_date_is_no_series_of_batches():
    rng = np.random.default_rng(0)
    age, day = rng.integers(18, 45, 1200), rng.integers(360, size=1200)
    table = pd.DataFrame({"born": pd.Timestamp("2020") + pd.to_timedelta(day, "D"), "age": age})
    assert found(table.assign(y=0.4 * (age % 2) + rng.normal(size=1200))) == (None, [])


def test_towns_whose_neighbours_are_alike_are_still_the_batches_of_a_short_panel():
    rng, (town, year) = np.random.default_rng(0), np.mgrid[:80, :8].reshape(2, -1)
    y = town // 10 + rng.normal(size=80)[town] + year % 2 + 0.3 * rng.normal(size=640)
    assert found(pd.DataFrame({"town": 101 + 3 * town, "year": 2000 + year, "y": y}))[0] == "town"


@pytest.mark.parametrize(
    ("effect", "scatter", "kind"), [(0.3, 0.7, "random"), (0.3, 0.05, "group"), (1.5, 0.7, "group")]
)
def test_a_few_labels_are_batches_only_if_they_differ_greatly(effect, scatter, kind):
    rng = np.random.default_rng(0)
    role, level = rng.integers(8, size=800), np.linspace(-1.5, 1.5, 8)
    table = pd.DataFrame({"role": np.array(list("abcdefgh"))[role]})
    for name in ("pay", "rank"):
        table[name] = rng.permutation(level)[role] + scatter * rng.normal(size=800)
    table["y"] = effect * rng.permutation(level)[role] + rng.normal(size=800)
    entry = tamiz.compare(table, method="linear", quiet=True).entry()
    assert entry["split"]["kind"] == kind
