"""An option is declared once, and is the same in Python, the command and study.toml."""

import inspect
import pickle

import pytest
import typer.main

import tamiz
from tamiz.cli.main import app
from tamiz.core.calls import option_groups
from tamiz.studies import STUDIES


@pytest.mark.parametrize("study", STUDIES)
def test_every_option_is_a_documented_keyword_and_a_flag(study):
    call = getattr(tamiz, study)
    _, *keywords = inspect.signature(call).parameters.values()
    options = [each for group in option_groups(call).values() for each in group.declared().values()]
    assert [each.name for each in keywords] == [each.name for each in options]
    assert {each.kind for each in keywords} == {inspect.Parameter.KEYWORD_ONLY}
    assert all(f"\n{each.name} : " in call.__doc__ for each in options)
    flags = {each.opts[0] for each in typer.main.get_command(app).commands[study].params}
    assert {each.flag for each in options if each.panel} <= flags


@pytest.mark.parametrize("name", tamiz.__all__)
def test_a_public_name_has_real_parameters_and_an_example(name):
    found = getattr(tamiz, name)
    assert pickle.loads(pickle.dumps(found)) is found
    if not (inspect.isclass(found) and issubclass(found, Exception)):
        assert "Parameters\n" in found.__doc__
        assert ">>>" in found.__doc__
        kinds = {each.kind for each in inspect.signature(found).parameters.values()}
        assert (inspect.Parameter.VAR_KEYWORD in kinds) == (name == "make")


def test_an_error_speaks_its_callers_language(command, make_table):
    make_table().to_csv("table.csv", index=False)
    with pytest.raises(tamiz.InputError, match=r"^`time_limit`: Input should be greater than 0"):
        tamiz.compare("table.csv", time_limit=-1)
    with pytest.raises(tamiz.InputError, match=r"^`decimal` cannot be 'x'"):
        tamiz.read_table("table.csv", decimal="x")
    with pytest.raises(tamiz.InputError, match=r"no column '--odd'"):
        tamiz.compare("table.csv", target="--odd")
    with pytest.raises(tamiz.InputError, match="no setting 'taget'"):
        tamiz.compare("table.csv", taget="y")
    status, _, errors = command("compare", "table.csv", "--time-limit", "-1")
    assert status == 2
    assert errors.startswith("Error: --time-limit: Input should be greater than 0")
