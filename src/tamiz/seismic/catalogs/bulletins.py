"""The agencies' own text formats: Global CMT's NDK, ISF, ISC's catalogue and JMA's records."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tamiz.core.errors import InputError
from tamiz.tables.cells import Row
from tamiz.tables.numbers import NUMBER

COLUMNS = ["id", "eventtype", "date", "time", "latitude", "longitude", "depth (km)"]
COLUMNS += ["magnitude", "magtype"]

# A line's number and its text.
Line = tuple[int, str]

_NDK_HYPOCENTRE = re.compile(
    r"[A-Z]*\s*([0-9]{4}/[0-9]+/[0-9]+)\s+([0-9:.]+)\s+(\S+)\s+(\S+)\s+(\S+)"
)
_JMA_TYPES = {"1": "earthquake", "3": "artificial explosion", "4": "eruption or other"}
_JMA_SCALES = {"J": "Mj", "D": "MD", "V": "MV", "W": "Mw", "B": "mb", "S": "Ms"}


class _Magnitude(NamedTuple):
    value: str
    scale: str
    # Whether it was measured for the origin that is read.
    is_own: bool


def _best(magnitudes: list[_Magnitude]) -> list[str]:
    """A moment magnitude, since the others saturate; else the origin's own; else the first."""
    best = min(
        (each for each in magnitudes if each.value),
        key=lambda each: (not each.scale.lower().startswith("mw"), not each.is_own),
        default=_Magnitude("", "", False),
    )
    return [best.value, best.scale]


def ndk_rows(lines: Iterable[Line]) -> Iterator[Row]:
    """Five lines an event: the reference hypocentre, with Mw from the scalar moment."""
    record: list[Line] = []
    for line in lines:
        if record or _NDK_HYPOCENTRE.match(line[1].strip()):
            record.append(line)
        elif re.search(r"[0-9]\.[0-9].*[0-9]\.[0-9]", line[1]):
            raise _damaged_ndk(line[0])
        if len(record) == 5:
            yield _ndk_event(record)
            record = []
    if record:
        raise _damaged_ndk(record[0][0])


def _ndk_event(record: list[Line]) -> Row:
    first, name, centroid, tensor, axes = (text.strip() for _, text in record)
    hypocentre = _NDK_HYPOCENTRE.match(first)
    try:
        if not hypocentre or not centroid.startswith("CENTROID"):
            raise ValueError
        # In dyne-cm. The moment follows a version code and three axes of three numbers each.
        log_moment = math.log10(float(axes.split()[10])) + int(tensor[:2])
    except ValueError, IndexError:
        raise _damaged_ndk(record[0][0]) from None
    magnitude = f"{(log_moment - 16.1) * 2 / 3:.2f}"
    return record[0][0], [name.split()[0], "", *hypocentre.groups(), magnitude, "Mw"]


def _damaged_ndk(number: int) -> InputError:
    return InputError(f"the NDK record at row {number} is damaged or cut short. Download it again.")


@dataclass
class _IsfEvent:
    number: int
    name: str
    origins: list[str] = field(default_factory=list)
    prime: str = ""
    magnitudes: list[str] = field(default_factory=list)

    def row(self) -> Row:
        origin = self.prime or ["", *self.origins][-1]
        # The prime origin's author may leave the type unknown where another gives it.
        stated = [line[115:117].strip() for line in (origin, *reversed(self.origins))]
        kind = next((code for code in stated if code not in ("", "uk")), "")
        magnitudes = [
            _Magnitude(m[6:10].strip(), m[:5].strip(), m[30:].split() == origin[128:].split()[:1])
            for m in self.magnitudes
        ]
        place = [origin[36:44], origin[45:54], origin[71:76]]
        return self.number, [
            self.name,
            kind,
            origin[:10],
            origin[11:22],
            *place,
            *_best(magnitudes),
        ]


def isf_rows(lines: Iterable[Line]) -> Iterator[Row]:
    """The IASPEI Seismic Format: each event's prime origin, or else its last."""
    event, block = None, ""
    for number, line in lines:
        opening = line.split()[0].lower()
        if opening == "event" and line.split()[1:]:
            if event:
                yield event.row()
            event, block = _IsfEvent(number, line.split()[1]), ""
        elif event is None:
            continue
        elif opening in ("date", "magnitude", "sta", "year", "effects", "stop"):
            block = opening
        elif opening == "(#prime)" and event.origins:
            event.prime = event.origins[-1]
        elif block == "date" and re.match("[0-9]{4}/", line):
            event.origins.append(line)
        elif block == "magnitude" and re.fullmatch(r" *-?[0-9]*\.[0-9]", line[6:10]):
            event.magnitudes.append(line)
    if event:
        yield event.row()


def isc_rows(rows: Iterator[Row]) -> Iterator[Row]:
    """ISC's catalogue as CSV, whose rows end in as many magnitudes as agencies gave."""
    header = [cell.strip().upper() for cell in next(rows)[1]]
    width = header.index("DEPFIX") + 1
    for number, cells in rows:
        cells = [cell.strip() for cell in cells]
        # The notes below the table have no cell that is a number.
        if not any(re.fullmatch(NUMBER, cell) for cell in cells):
            continue
        if len(cells) < width - 1:
            raise InputError(f"row {number} is cut short. Complete the row or remove it.")
        origin = dict(zip(header[:width], cells, strict=False))
        triples = zip(cells[width::3], cells[width + 1 :: 3], cells[width + 2 :: 3], strict=False)
        magnitudes = [_Magnitude(m, scale, by == origin.get("AUTHOR")) for by, scale, m in triples]
        names = ("EVENTID", "TYPE", "DATE", "TIME", "LAT", "LON", "DEPTH")
        yield number, [*(origin.get(name, "") for name in names), *_best(magnitudes)]


def jma_rows(lines: Iterable[Line]) -> Iterator[Row]:
    """JMA's hypocentre records: 96 columns with no decimal points, in Japan Standard Time."""
    for number, line in lines:
        if not re.match("[A-Z][0-9]{8}", line) or len(line) < 55:
            raise InputError(f"row {number} is not one of JMA's hypocentre records. Remove it.")
        hour, minute = (line[at : at + 2].replace(" ", "0") for at in (9, 11))
        day = f"{line[1:5]}-{line[5:7]}-{line[7:9]}"
        clock = f"{hour}:{minute}:{_hundredths(line[13:17])}+09:00"
        north, east = (
            degrees.strip() and f"{degrees.replace(' ', '')} {_hundredths(minutes)}"
            for degrees, minutes in [(line[21:24], line[24:28]), (line[32:36], line[36:40])]
        )
        depth = line[44:49].strip() and _hundredths(line[44:49])
        magnitude = [_jma_magnitude(line[52:54]), _JMA_SCALES.get(line[54].upper(), "")]
        kind = _JMA_TYPES.get(line[60:61], "")
        yield number, ["", kind, day, clock, north, east, depth, *magnitude]


def _hundredths(digits: str) -> str:
    filled = digits.replace(" ", "0")
    return f"{filled[:-2]}.{filled[-2:]}"


def _jma_magnitude(code: str) -> str:
    """Tenths, in which -1 is -0.1 and the letters A, B and C stand for -1, -2 and -3."""
    units = {"-": "-0", "A": "-1", "B": "-2", "C": "-3", " ": "0"}.get(code[0], code[0])
    return code.strip() and f"{units}.{code[1].replace(' ', '0')}"
