"""What a user has asked for: a study, its files and its options, as the command would get them."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from tamiz.core.calls import option_groups
from tamiz.core.errors import InputError
from tamiz.core.options import listed
from tamiz.seismic.polygon_files import is_polygon_file
from tamiz.studies import STUDIES, study_call
from tamiz.studies.common.settings import Execution, Settings
from tamiz.studies.common.sources import IN_MEMORY
from tamiz.tables.folds import fold_pairs
from tamiz.tables.options import CatalogOptions
from tamiz.web.forms import names_file, texts
from tamiz.web.workspace import NotFoundError
lazy from tamiz.core.options import Option, Options
lazy from tamiz.runs.folder import Document
lazy from tamiz.web.workspace import Workspace

_TITLES = {
    "compare": "Predict a column",
    "noise": "Test against noise",
    "relate": "Find what predicts what",
    "quake": "Search for an alarm",
    "backtest": "Test the forecast on the past",
}


@dataclass(frozen=True)
class Study:
    """One of `STUDIES`, as it declares itself."""

    name: str

    def __post_init__(self) -> None:
        if self.name not in STUDIES:
            raise NotFoundError(
                f"There is no study {self.name!r}. There are: {', '.join(STUDIES)}."
            )

    @property
    def title(self) -> str:
        return _TITLES.get(self.name, self.name.capitalize())

    @property
    def purpose(self) -> str:
        return (study_call(self.name).__doc__ or "").splitlines()[0]

    @property
    def settings(self) -> type[Settings]:
        declared = option_groups(study_call(self.name))["settings"]
        assert issubclass(declared, Settings)
        return declared

    @property
    def kind(self) -> str:
        """What it reads."""
        return "catalog" if issubclass(self.settings.reader, CatalogOptions) else "table"

    @property
    def own_options(self) -> list[Option]:
        """Those of its command, but for reading. The app settles where a study runs and is kept."""
        return [*offered(self.settings), Execution.declared()["jobs"]]

    @property
    def options(self) -> list[Option]:
        return [*self.own_options, *offered(self.settings.reader)]


def offered(group: type[Options]) -> list[Option]:
    return [option for option in group.declared().values() if option.panel]


def entered(options: Iterable[Option], values_of: Callable[[str], list[str]]) -> dict[str, Any]:
    """A form's values for these options, in the shapes that the command's flags give them."""
    given = ((option, values_of(option.name)) for option in options)
    return {
        option.name: True if option.hint is bool else values if option.repeatable else values[-1]
        for option, values in given
        if values
    }


def own_part(group: type[Options], given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name in group.declared()}


def confine(options: Iterable[Option], given: dict[str, Any], workspace: Workspace) -> None:
    """Refuse any option that names a file outside the app's folder."""
    for option in options:
        for text in texts(given.get(option.name)):
            if names_file(option) or (option.name == "zone" and is_polygon_file(text)):
                try:
                    workspace.require_file(text)
                except InputError as error:
                    raise InputError(f"{option.flag}: {error}") from None


def command_line(name: str, files: list[str], options: list[Option], given: dict[str, Any]) -> str:
    """The command that does the same, when it is run in the app's folder."""
    words = ["tamiz", name, *(f"./{file}" if file.startswith("-") else file for file in files)]
    for option in options:
        values = texts(given.get(option.name))
        if values and option.metavar.endswith("..."):
            values = [",".join(values)]
        for value in values:
            words += [option.flag] if option.hint is bool else [option.flag, value]
    return shlex.join(words)


@dataclass(frozen=True)
class Order:
    """`given` has the options that were set, those for reading among them."""

    study: Study
    files: list[str]
    given: dict[str, Any]

    @classmethod
    def recorded(cls, record: Document, workspace: Workspace) -> Order:
        """The order behind a run's study.toml."""

        def from_folder(path: object) -> str:
            return str(path).removeprefix(f"{workspace.path}/")

        study = Study(record["study"])
        given = study.settings.checked(own_part(study.settings, record)).given()
        given |= given.pop("reading", {})
        named = [option.name for option in study.options if names_file(option)]
        given |= {name: from_folder(given[name]) for name in named if name in given}
        given |= {"zone": list(map(from_folder, given["zone"]))} if "zone" in given else {}
        return cls(study, [from_folder(path) for path in listed(record["data"])], given)

    @property
    def files_read(self) -> list[str]:
        """`files`, and the other half of each KEEL fold among them, which a study finds itself."""
        try:
            pairs = [pair for each in fold_pairs(self.files).pairs.values() for pair in each]
        except InputError:
            # A study that pairs folds stops at the same error, before it reads any.
            pairs = []
        return [*self.files, *(half.as_posix() for pair in pairs for half in pair)]

    def confined(self, workspace: Workspace) -> Order:
        for name in self.files:
            workspace.require_file(name)
        for name in self.files_read:
            workspace.require_file(name)
        confine(self.study.options, self.given, workspace)
        return self

    @property
    def settings(self) -> Settings:
        own = self.study.settings
        reading = own.reader.checked(own_part(own.reader, self.given))
        return replace(own.checked(own_part(own, self.given)), reading=reading.given())

    @property
    def jobs(self) -> int | None:
        return Execution.checked({"jobs": self.given.get("jobs")}).jobs

    @property
    def keywords(self) -> dict[str, Any]:
        """For the study's Python call."""
        own = own_part(self.study.settings, self.given)
        return own | {"reading": self.settings.reading, "jobs": self.jobs}

    @property
    def command(self) -> str | None:
        """None if it has what no command can give, such as a grid or a data frame."""
        options = self.study.options
        if IN_MEMORY in self.files or self.given.keys() - {option.name for option in options}:
            return None
        return command_line(self.study.name, self.files, options, self.given)

    @property
    def fields(self) -> dict[str, list[str]]:
        """For the address of its form."""
        given = {option.name: texts(self.given.get(option.name)) for option in self.study.options}
        return {"study": [self.study.name], "file": self.files, **given}
