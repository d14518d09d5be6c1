"""The forms follow the studies' declared options, and say what the command says."""

import html
import re
import shlex
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest
import typer

from tamiz.cli.main import app as commands
from tamiz.core.options import Options, option
from tamiz.studies import STUDIES
from tamiz.web.forms import Form
from tamiz.web.orders import Study, command_line, entered, offered

SETTLED_BY_THE_APP = {"--out", "--cluster", "--quiet", "--json"}


def text_of(answer):
    return html.unescape(re.sub("<[^>]+>", "", answer.text)).strip()


@pytest.mark.parametrize("name", [*STUDIES, "forecast"])
def test_every_flag_of_every_study_has_a_field(app, name):
    file = "t.csv" if name in STUDIES and Study(name).kind == "table" else "example:chile"
    form = app.get("/study" if name in STUDIES else "/forecast", study=name, file=file)
    shown = re.findall(r'data-named="([^"]+)"', form.text + app.get("/data", file=file).text)
    parameters = typer.main.get_command(commands).commands[name].params
    flags = {each.opts[0] for each in parameters if each.opts[0].startswith("--")}
    assert flags - set(shown) <= SETTLED_BY_THE_APP
    assert name in app.post("/data/read", file=file).text


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_has_a_plan_before_it_starts(app, name):
    file = "t.csv" if Study(name).kind == "table" else "example:chile"
    plan = " ".join(text_of(app.post("/study/plan", study=name, file=file)).split())
    assert re.search(r"Test on [\d,]+ \w+ of [\d,]+.*, set aside .* Time About \d+", plan), plan
    assert f"tamiz {name} {file}" in plan


def test_a_new_option_gets_a_fitting_control_and_reaches_the_command():
    @dataclass(frozen=True, kw_only=True)
    class New(Options):
        robust: bool = option("New", "", "A switch.", False)
        mode: Literal["a", "b"] = option("New", "NAME", "A choice.", "a")
        weights: list[str] = option("New", "COL", "Some columns.", [])
        depth: int = option("New", "N", "A number.", 3)
        limit: Annotated[float, "positive"] | Literal["none"] | None = option("New", "X", "Either.")
        hook: object = option(None, "", "For Python only.")

    fields = Form.of(offered(New), {}, columns=["u", "v"]).panels["New"]
    assert [(each.control, list(each.choices)) for each in fields] == [
        ("switch", []),
        ("select", ["a", "b"]),
        ("checklist", ["u", "v"]),
        ("text", []),
        ("text", []),
    ]
    sent = {"robust": ["on"], "weights": ["u", "it's; $(v)"]}
    given = entered(offered(New), lambda name: sent.get(name, []))
    words = shlex.split(command_line("new", ["-t.csv"], offered(New), given))
    assert words[2:] == ["./-t.csv", "--robust", "--weights", "u", "--weights", "it's; $(v)"]


@pytest.mark.parametrize("bad", [{"folds": "1"}, {"method": "smote"}, {"target": "nothing"}])
def test_bad_input_gets_the_terminals_message(app, command, bad):
    ((name, value),) = bad.items()
    status, _, errors = command("compare", app.folder / "t.csv", f"--{name}", value)
    answer = app.post("/study/start", study="compare", file="t.csv", **bad)
    assert (status, answer.status_code) == (2, 422)
    assert f"Error: {text_of(answer)}" == errors.strip().replace("`", "")


def test_a_file_is_predicted_as_the_command_predicts_it(app, command):
    expected = command("predict", app.folder / "older/numbers", app.folder / "t.csv")[1]
    answer = app.get("/run/predictions", run="older/numbers", file="t.csv", download=1)
    assert answer.text == expected
