"""What was read from a file and repaired, and the questions that can be asked of it."""

lazy from starlette.responses import Response

from tamiz.studies import STUDIES
from tamiz.web.forms import Form
from tamiz.web.grids import Grid
from tamiz.web.orders import Study, entered
from tamiz.web.reading import READING_OPTIONS, read_files
from tamiz.web.templating import address
from tamiz.web.visits import page, route
lazy from tamiz.web.visits import Visit

_FIRST_ROWS = 6
_MOST_COLUMNS = 200


def data(visit: Visit) -> Response:
    form = Form.of(READING_OPTIONS, entered(READING_OPTIONS, visit.texts))
    return page("data.html", files=visit.files(), form=form, kind=visit.text("as"))


def settle_first(visit: Visit, kind: str) -> Response:
    """Lead from files that cannot be read to the page that asks what they mean."""
    reading = entered(READING_OPTIONS, visit.texts)
    return visit.go_to(address("/data", file=visit.files(), **{"as": kind}, **reading))


def what_was_read(visit: Visit) -> Response:
    read = read_files(visit, visit.text("as"))
    return page(
        "data_read.html",
        read=read,
        columns=read.profile[:_MOST_COLUMNS],
        first_rows=Grid.of(read.frame.iloc[:_FIRST_ROWS, :_MOST_COLUMNS]),
        studies=[study for study in map(Study, STUDIES) if study.kind == read.kind],
        fields={"file": visit.files(), **entered(READING_OPTIONS, visit.texts)},
    )


ROUTES = [route("/data", data), route("/data/read", what_was_read, "POST")]
