"""What a column's heading says of it, where its values alone cannot tell."""

import re
from enum import Enum

from tamiz.tables.cells import unaccented


class Heading(Enum):
    """Each kind with its words, in English and Spanish, and the commonest of other languages."""

    BATCH = (
        "patient subject participant person individual animal cow tree child student household "
        "family plot parcel field farm herd flock site station location locality lab laboratory "
        "hospital clinic centre center school classroom village author study batch lot specimen "
        "sample case item muestra "
        "speaker user customer client firm company machine device well borehole trial cluster "
        "paciente sujeto participante individuo parcela finca predio sitio estacion localidad "
        "centro escuela autor estudio lote rebano fazenda sujet parcelle standort proband"
    )
    ID = "id uid uuid key serial code codigo"
    COUNT = (
        "index idx no nr num number n row obs observation record instance x unnamed name "
        "fila numero registro folio nombre"
    )
    SETTING = (
        "treatment trt dose dosage arm level rate concentration fertiliser fertilizer diet "
        "tratamiento dosis nivel traitement behandlung hour hr month weekday season hora mes"
    )
    YEAR = "year yr ano anio annee jahr"
    TIME = "date time timestamp datetime day week t period step fecha tiempo dia semana datum"
    CLASS = "class species type label category kind variety clase especie tipo categoria"


_WORDS = {word: kind for kind in Heading for word in kind.value.split()}
_LINKS = {"de", "del", "of"}
_UNITS = {
    "quarter": "quarter qtr trimestre",
    "month": "month mon mo mes mois monat",
    "week": "week wk semana",
    "day": "day doy dia jour tag",
    "hour": "hour hr hora",
}


def heading_kind(heading: str) -> Heading | None:
    """`plot`, `PlotID` and `plot no.` name batches, but `plot area` and `n plots` do not."""
    kinds = [_WORDS.get(word) or _WORDS.get(word.removesuffix("id")) for word in _words(heading)]
    rest = [kind for kind in kinds if kind not in (Heading.ID, Heading.COUNT)]
    if len(rest) == 1 and rest[0]:
        return rest[0]
    if Heading.ID in kinds:
        return Heading.ID
    return None if rest else Heading.COUNT


def heading_unit(heading: str) -> str | None:
    """The part of a date that it names: `Month`, `week no.` and `day of year` each name one."""
    first, *rest = _words(heading) or [""]
    if not all(_WORDS.get(w) in (Heading.YEAR, Heading.COUNT) or w == "month" for w in rest):
        return None
    return next((unit for unit, words in _UNITS.items() if first in words.split()), None)


def _words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(heading))
    return [w for w in re.findall(r"[^\W\d_]+", unaccented(spaced).lower()) if w not in _LINKS]
