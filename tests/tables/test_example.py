"""The bundled table goes wherever a table's path does."""

import json

import pytest

import tamiz
from tamiz.core.errors import InputError


def test_it_is_the_published_table():
    fires = tamiz.read_table("example:fires")
    assert fires.shape == (517, 13)
    assert (fires["area"].max(), (fires["area"] == 0).sum()) == (1090.84, 247)
    with pytest.raises(InputError, match="Use example:fires"):
        tamiz.read_table("example:floods")


def test_it_is_inspected_studied_predicted_and_credited(command, tmp_path):
    found = json.loads(command("inspect", "example:fires", "--json")[1])
    assert (found["kind"], found["rows"]) == ("table", 517)
    assert command("compare", "example:fires", "--method", "linear", "--out", "run")[0] == 0
    assert "Cortez and Morais" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    assert tamiz.Run("run").settings["data"] == ["example:fires"]
    assert len(command("predict", "run", "example:fires")[1].splitlines()) == 518


@pytest.mark.usefixtures("without_reports")
def test_the_other_studies_take_it():
    noise = tamiz.noise("example:fires", method="linear", splits=1, level=[10], quiet=True)
    relate = tamiz.relate("example:fires", target="temp", method="linear", quiet=True)
    assert (noise.entry()["target"], relate.summary["datasets"][0]["target"]) == ("area", "temp")
