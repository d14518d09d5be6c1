"""Running the study that a study.toml describes."""

from __future__ import annotations

import tomllib
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from tamiz.core.calls import option_groups, python_call
from tamiz.core.errors import InputError
from tamiz.core.options import listed
from tamiz.studies import STUDIES, study_call
from tamiz.studies.common.settings import Execution
lazy from tamiz.runs.run import Run
lazy from tamiz.studies.common.sources import IN_MEMORY


@python_call
def run(path: str | PathLike[str], *, execution: Execution) -> Run:
    """Run any study from its file, parameter grids included.

    Parameters
    ----------
    path : str or Path
        A TOML file with `study`, `data` and that study's options. Its paths are relative to it.
        The keywords here take the place of the file's own.
    {options}

    Returns
    -------
    Run

    Examples
    --------
    >>> import tamiz
    >>> first = tamiz.quake("example:chile", prepare="none", method="c45-cs", quiet=True)
    >>> tamiz.run(first.path / "study.toml", quiet=True).summary == first.summary
    True
    """
    path = Path(path)
    try:
        options = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a readable TOML file: {error}") from error
    options.pop("provenance", None)
    study, data = options.pop("study", None), listed(options.pop("data", None))
    if study not in STUDIES or not data:
        raise InputError(
            f'{path} needs a line such as study = "compare" (one of {", ".join(STUDIES)}) '
            'and one such as data = ["table.csv"].'
        )

    def located(name: Any) -> Any:
        if name == IN_MEMORY:
            raise InputError(
                f"{path} was run on a data frame. Save it and put its path in the file."
            )
        return name if str(name).startswith("example:") else path.parent / str(name)

    options |= {key: located(options[key]) for key in ("test", "out") if key in options}
    where = {key: options.pop(key) for key in Execution.declared() if key in options}
    execution = replace(Execution.checked(where | execution.given()), out_under=execution.out_under)
    call = study_call(study)
    settings = option_groups(call)["settings"].checked(options)
    return call(*map(located, data), settings=settings, execution=execution)
