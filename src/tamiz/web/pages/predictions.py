"""Predicting with a run, for one case or for a file, and the user's own advice."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd
from starlette.responses import Response

from tamiz.core.errors import InputError
from tamiz.core.schema import from_days, label_text
from tamiz.runs.inputs import Input, inputs_of, places_of
from tamiz.tables.options import TableOptions
from tamiz.tables.records import DATES
from tamiz.tables.writing import to_csv
from tamiz.web.forms import Form
from tamiz.web.grids import Grid
from tamiz.web.orders import entered, offered
from tamiz.web.shelf import Shelved, find_run
from tamiz.web.templating import address, figure, percent
from tamiz.web.visits import page, route
lazy from tamiz.runs.advice import Advice, Case
lazy from tamiz.runs.run import Run
lazy from tamiz.web.visits import Visit

_ROWS_SHOWN = 200
_PROBABILITY = "probability_"


@dataclass(frozen=True)
class _Chosen:
    """A run, and which of its data sets and models to use.

    With no `dataset`, a relate run estimates whichever quantities are left empty.
    """

    shelved: Shelved
    run: Run
    dataset: str | None
    model: str

    @classmethod
    def of(cls, visit: Visit, *, one_target: bool = False) -> _Chosen:
        shelved = find_run(visit)
        run, dataset = shelved.open(), visit.text("dataset") or None
        if shelved.study.kind != "table":
            raise InputError(f"{shelved.name} is an earthquake run. Make a forecast instead.")
        if dataset or one_target or run.study != "relate":
            dataset = run.entry(dataset or (shelved.entries or run.summary["datasets"])[0]["name"])[
                "name"
            ]
        return cls(shelved, run, dataset, visit.text("model") or "recommended")

    @property
    def names(self) -> list[str]:
        return [self.dataset] if self.dataset else [entry["name"] for entry in self.shelved.entries]

    @property
    def inputs(self) -> list[Input]:
        each = (one for name in self.names for one in inputs_of(self.run.models(name)))
        return list({one.record.name: one for one in each}.values())

    def predict(self, table: object, reading: dict[str, Any]) -> pd.DataFrame:
        return self.run.predict(table, dataset=self.dataset, model=self.model, **reading)

    def page(self, template: str, **values: object) -> Response:
        return page(template, run=self.shelved, dataset=self.dataset, **values)


@dataclass(frozen=True)
class _Box:
    """An input's control. `span` is its training range, in words."""

    name: str
    kind: str
    unit: str
    labels: list[str]
    value: str
    span: str

    @classmethod
    def of(cls, one: Input, *, filled: bool = True) -> _Box:
        record = one.record

        def written(value: float | str | None) -> str:
            if value is None or isinstance(value, str):
                return value or ""
            if record.kind == DATES:
                return f"{from_days(value):%Y-%m-%d %H:%M}".removesuffix(" 00:00")
            return figure(value)

        span = "" if record.low is None else f"{written(record.low)} to {written(record.high)}"
        value = written(one.usual) if filled else ""
        return cls(record.name, record.kind, record.unit, one.labels, value, span)


@dataclass(frozen=True)
class _Answer:
    """One prediction. `nearby` is the advice for other ranges that its interval reaches."""

    target: str
    metric: str
    row: dict[str, Any]
    probabilities: dict[str, float]
    nearby: list[Advice]


def form(visit: Visit) -> Response:
    chosen = _Chosen.of(visit)
    models = chosen.run.models(chosen.names[0])
    places = places_of(models)
    return chosen.page(
        "run_predict.html",
        boxes=[_Box.of(one, filled=chosen.run.study != "relate") for one in chosen.inputs],
        models=models,
        places=places and asdict(places),
    )


def for_one_case(visit: Visit) -> Response:
    chosen = _Chosen.of(visit)
    boxes = [_Box.of(one) for one in chosen.inputs]
    # The cells go as text, to be read and checked exactly as a file's would be.
    cells = {box.name: [visit.text(f"input-{i}") or None] for i, box in enumerate(boxes)}
    predicted = chosen.predict(
        pd.DataFrame(cells, dtype="str"), {"decimal": ".", "date_order": "ymd"}
    )
    named = f"; {'; '.join(predicted['outside_range'])}; "
    return chosen.page(
        "prediction.html",
        answers=[_answer(chosen, row) for row in predicted.to_dict("records")],
        outside=[box for box in boxes if f"; {box.name}; " in named],
        notes=predicted.attrs["notes"],
    )


def _answer(chosen: _Chosen, row: dict[str, Any]) -> _Answer:
    entry = chosen.run.entry(chosen.dataset or row["column"])
    classes = chosen.run.models(entry["name"]).classes or []
    chances = {label: row[_PROBABILITY + label] for label in classes if _PROBABILITY + label in row}
    if classes:
        row["prediction"] = label_text(row["prediction"])
    return _Answer(
        entry["target"],
        entry["metric"],
        row,
        dict(sorted(chances.items(), key=lambda pair: -pair[1])),
        [
            advice
            for advice in ([] if classes else chosen.run.advice(entry["name"]))
            if advice.overlaps(row["lower"], row["upper"])
            and not advice.overlaps(row["prediction"], row["prediction"])
        ],
    )


def file_form(visit: Visit) -> Response:
    chosen = _Chosen.of(visit)
    return chosen.page(
        "run_predict_file.html",
        models=chosen.run.models(chosen.names[0]),
        files=[file.name for file in visit.workspace.data_files()],
        form=Form.of(offered(TableOptions), {}),
    )


def for_a_file(visit: Visit) -> Response:
    chosen, file = _Chosen.of(visit), visit.files()[0]
    reading = entered(offered(TableOptions), visit.texts)
    predicted = chosen.predict(file, reading)
    if visit.text("download"):
        headers = {"Content-Disposition": 'attachment; filename="predictions.csv"'}
        return Response(to_csv(predicted), media_type="text/csv", headers=headers)
    shown = predicted.head(_ROWS_SHOWN)
    if "row" not in shown:
        shown.insert(0, "row", range(1, len(shown) + 1))
    choice = {"dataset": chosen.dataset, "model": chosen.model}
    return chosen.page(
        "predictions.html",
        grid=Grid.of(shown, lambda name: percent if name.startswith(_PROBABILITY) else figure),
        n_rows=len(predicted),
        n_outside=int((predicted["outside_range"] != "").sum()),
        notes=predicted.attrs["notes"],
        download=address(
            "/run/predictions", run=chosen.shelved.name, file=file, download=1, **choice, **reading
        ),
    )


def advice_form(visit: Visit) -> Response:
    chosen = _Chosen.of(visit, one_target=True)
    models = chosen.run.models(chosen.dataset)
    advice = chosen.run.advice(chosen.dataset)
    return chosen.page(
        "run_advice.html", target=models.target, classes=models.classes, advice=advice
    )


def save_advice(visit: Visit) -> Response:
    chosen = _Chosen.of(visit, one_target=True)
    texts, lowers, uppers = (
        [str(text).replace("\r\n", "\n").strip() for text in visit.fields.getlist(name)]
        for name in ("text", "lower", "upper")
    )
    ranges = [(lower or None, upper or None) for lower, upper in zip(lowers, uppers, strict=False)]
    cases: list[Case] = [*(chosen.run.models(chosen.dataset).classes or ranges)]
    chosen.run.advise(list(zip(cases, texts, strict=False)), dataset=chosen.dataset)
    return chosen.page("advice_saved.html", count=len(chosen.run.advice(chosen.dataset)))


ROUTES = [
    route("/run/predict", form),
    route("/run/predict", for_one_case, "POST"),
    route("/run/predict-file", file_form),
    route("/run/predictions", for_a_file),
    route("/run/predictions", for_a_file, "POST"),
    route("/run/advice", advice_form),
    route("/run/advice", save_advice, "POST"),
]
