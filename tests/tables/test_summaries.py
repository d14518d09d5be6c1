import numpy as np
import pytest

NAMES = [
    "Alba",
    "Cisne",
    "Dalia",
    "Elqui",
    "Faro",
    "Gala",
    "Inca",
    "Kipa",
    "Nube",
    "Otto",
    "Sol",
    "Ulmo",
]
X = np.random.default_rng(0).normal([6, 25, 4000], [0.5, 4, 600], (12, 3)).round(2)
MEAN, SD, SUM = X.mean(axis=0), X.std(axis=0, ddof=1), X.sum(axis=0)


def line(labels, values):
    return ",".join([*labels, *(f"{value:.2f}" for value in values)])


PLOTS = [line([f"P{i}", "NS"[i % 2]], x) for i, x in enumerate(X)]
VARIETIES = [line([name], x) for name, x in zip(NAMES, X, strict=True)]
NUMBERED = [line([str(i + 1)], x) for i, x in enumerate(X)]
SITES = [line([NAMES[i // 4], NAMES[8 + i % 4]], x) for i, x in enumerate(X)]
BARE = [line([], x) for x in X]


def by_site(rows, closing):
    """Each four rows, followed by the rows that `closing` makes of their site and numbers."""
    return [r for k in (0, 4, 8) for r in rows[k : k + 4] + closing(NAMES[k // 4], X[k : k + 4])]


WITH_SUMMARIES = {
    "mean, LSD and CV": [
        *PLOTS,
        line(["Keskiarvo", ""], MEAN),
        line(["PME (5%)", ""], 0.7 * SD),
        line(["VK", ""], 90 * SD / MEAN),
    ],
    "LSD alone": [*PLOTS, line(["ppds (0.05)", ""], 0.7 * SD)],
    "LSD unmarked": [*PLOTS, line(["NIR", ""], 0.7 * SD)],
    "LSD first": [*VARIETIES, line(["GD 5%"], 0.7 * SD), line(["Durchschnitt"], MEAN)],
    "stars": [*VARIETIES, line(["Átlag"], MEAN), "F próba,**,ns,*"],
    "extremes": [
        *VARIETIES,
        line(["Středně"], MEAN),
        line(["Nejméně"], X.min(axis=0)),
        line(["Nejvíce"], X.max(axis=0)),
    ],
    "quartiles": [
        *VARIETIES,
        line(["Snitt"], MEAN),
        *(line([f"{q}%"], np.percentile(X, q, axis=0)) for q in (25, 50, 75)),
    ],
    "stale subtotals": by_site(PLOTS, lambda _, x: [line(["Subtotal", ""], x[1:].sum(axis=0))]),
    "adjusted mean": [*VARIETIES, line(["Trial mean"], MEAN * 1.01)],
    "word among plot numbers": [*NUMBERED, line(["Ortalama"], MEAN)],
    "unlabelled total": [*PLOTS, line(["", ""], SUM)],
    "total of bare numbers": [*BARE, line([], SUM)],
    "total first": [line(["Koko maa"], SUM), *VARIETIES],
    "sums and means in one row": [*VARIETIES, line(["Vše"], [MEAN[0], MEAN[1], SUM[2]])],
    "subtotals": [
        *by_site(SITES, lambda site, x: [line([f"{site} toplam", ""], x.sum(axis=0))]),
        line(["Genel toplam", ""], SUM),
    ],
    "two subtotals and a total": [
        *PLOTS[:6],
        line(["Delsum", ""], X[:6].sum(axis=0)),
        *PLOTS[6:],
        line(["Delsum", ""], X[6:].sum(axis=0)),
        line(["I alt", ""], SUM),
    ],
    "subtotals under a treatment called none": by_site(
        [line([NAMES[i // 4], ["none", "lime"][i % 4 // 2]], x) for i, x in enumerate(X)],
        lambda site, x: [line([f"Razem {site}", ""], x.sum(axis=0))],
    ),
    "bare subtotals": by_site(BARE, lambda _, x: [line([], x.sum(axis=0))]),
    "site means": by_site(SITES, lambda site, x: [line([site, "Snitt"], x.mean(axis=0))]),
    "site means and spreads": by_site(
        SITES,
        lambda site, x: [
            line([site, "Snitt"], x.mean(axis=0)),
            line([site, "Avvik"], x.std(axis=0, ddof=1)),
        ],
    ),
}


def read_lines(read, lines):
    header = [*"abc"[: lines[-1].count(",") - 2], "pH", "clay", "yield"]
    return read("\n".join([",".join(header), *lines]))


@pytest.mark.parametrize("name", WITH_SUMMARIES)
def test_summaries_are_left_out_in_any_language(read, name):
    frame = read_lines(read, WITH_SUMMARIES[name])
    assert frame[["pH", "clay", "yield"]].to_numpy().tolist() == X.tolist()
    assert sum(frame.attrs["repairs"].values()) == len(WITH_SUMMARIES[name]) - 12


@pytest.mark.parametrize(
    "lines",
    [
        [*PLOTS, line(["Control", ""], 0.4 * MEAN)],
        [*PLOTS, line(["P12", "N"], MEAN)],
        [*SITES, line(["Alba", "Sol"], MEAN)],
        [*VARIETIES, line(["Total"], X[3] + 0.1)],
        [*VARIETIES, line(["Media"], X[5] - 0.1)],
        [*VARIETIES, line(["Suma"], X[4] + 0.1)],
        [*VARIETIES, line(["Mean"], MEAN + 1.2 * SD)],
        [*BARE, line([], 20 * MEAN)],
        [*SITES[:11], line(["Total", NAMES[11]], X[8:11].mean(axis=0))],
        ["a,-3.7,,", "b,3.5,,", "c,-0.1,,", "d,-8.0,,"],
        [line(["Suma"], X[2]), *VARIETIES[:6], line(["Mean"], X[7] + 1), *VARIETIES[6:]],
        [line([], [2**i, 2**i / 4, 3 * 2**i]) for i in range(12)],
        [
            line([], row)
            for row in [(0, 10, 1), (100, 10, 3), (0, 30, 3), (100, 30, 1), (50, 20, 2)]
        ],
        [
            line([name, form], x * k)
            for name, x in zip(NAMES, X, strict=True)
            for form, k in [("Free", 1), ("Total", 9)]
        ],
    ],
)
def test_data_that_resembles_a_summary_is_kept(read, lines):
    assert len(read_lines(read, lines)) == len(lines)


def test_a_check_variety_after_the_mean_is_kept(read):
    frame = read_lines(read, [*VARIETIES, line(["Snitt"], MEAN), line(["Zorzal"], 0.8 * MEAN)])
    assert frame["a"].tolist() == [*NAMES, "Zorzal"]
    assert frame.attrs["repairs"]["subtotals and other summaries skipped (row 14)"] == 1


def test_a_doubtful_row_is_kept_and_named(read):
    frame = read_lines(read, [*VARIETIES, line(["Urea 5%"], 0.4 * MEAN)])
    assert frame.attrs["repairs"] == {"rows kept that may be summaries (row 14)": 1}


@pytest.mark.parametrize(
    "last", ["Pr > F,0.03,0.001,0.2", line(["EEM"], SD / 3), "HSD,,,410", "Snitt,,,"]
)
def test_a_last_row_that_is_unlike_the_data_never_passes_in_silence(read, last):
    frame = read_lines(read, [*VARIETIES, last])
    assert frame.attrs["repairs"] == {"rows kept that may be summaries (row 14)": 1}


def test_a_mean_of_one_column_is_kept_and_named(read):
    rows = [f"{name},{y}" for name, y in zip(NAMES, [4, 9, 5, 2, 7, 3], strict=False)]
    frame = read("\n".join(["variety,yield", *rows, "Keskiarvo,5"]))
    assert frame.attrs["repairs"] == {"rows kept that may be summaries (row 8)": 1}


def test_headings_between_rows_are_named(read):
    frame = read_lines(read, ["Early,,,", *VARIETIES[:6], "Late,,,", *VARIETIES[6:]])
    assert frame.attrs["repairs"] == {"rows kept that may be summaries (row 2, 9)": 2}


def test_a_rounded_total_that_one_row_dominates(read):
    x = np.vstack([X[:11] + 0.001, 30 * SUM])
    rows = [",".join([name, *map(str, row)]) for name, row in zip(NAMES, x, strict=True)]
    assert len(read_lines(read, [*rows, line(["Celkem"], x.sum(axis=0))])) == 12


def test_a_total_under_a_long_table(read):
    x = np.random.default_rng(0).gamma(2, 50, (1500, 3)).round(2)
    assert len(read_lines(read, [line([], row) for row in [*x, x.sum(axis=0)]])) == 1500


@pytest.mark.parametrize("seed", range(20))
def test_random_small_tables_keep_every_row(read, seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(1, rng.uniform(0.1, 1), (rng.integers(3, 13), 3)).round(seed % 3)
    labels = [*NAMES[: len(x) - 1], rng.choice(["", "Control"])]
    assert len(read_lines(read, [line([a], b) for a, b in zip(labels, x, strict=True)])) == len(x)
