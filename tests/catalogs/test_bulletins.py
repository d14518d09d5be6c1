"""Made-up events in the agencies' own layouts."""

import pandas as pd
import pytest

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.reading import read_catalog

NDK = """\
PDEW 2012/06/07 08:09:60.0 -10.25 -170.50 140.0 5.9 6.0 SOMEWHERE
C201206070809A   B: 11   22  40 S: 33   44  50 M:  0    0   0 CMT: 1 TRIHD:  2.0
CENTROID:      2.0 0.1 -10.30 0.01 -170.60 0.01 142.0  0.5 FREE S-20120901000000
25  2.000 0.010 -1.000 0.010 -1.000 0.010  0.000 0.010  0.000 0.010  0.000 0.010
V10   2.000 90   0  -1.000  0   0  -1.000  0  90   1.259   0 45   90 180 45   90
"""
ISC = """\
<html><body><pre>Events found: 3
DATA_TYPE EVENT_CATALOGUE
--EVENT--|--------ORIGIN (PRIME HYPOCENTRE)--------|------MAGNITUDES-----...
  EVENTID,TYPE,AUTHOR   ,DATE      ,TIME       ,LAT     ,LON      ,DEPTH,DEPFIX,AUTHOR   ,TYPE  ,MAG
700000001,  ke,ISC      ,2012-06-07,08:09:10.50,-10.2500,-170.5000, 14.0,      ,BJI,mB, 5.4,ISC,mb, 5.0
700000002,  km,ISC      ,2012-06-08,08:09:10.50, 10.0000,  20.0000,  0.0,TRUE  ,ISC,mb, 3.3
    7E+08,  de,ISC      ,2012-06-09,08:09:10.50, 11.0000,  21.0000,     ,      ,ISC,mb, 6.4,GCMT,MW, 7.5
700000004,  uk,ISC      ,2012-06-10,08:09:10.50, 12.0000,  22.0000, 10.0,

STOP
</pre></body></html>
"""  # noqa: E501
ORIGINS = (
    "   Date       Time        Err   RMS Latitude Longitude  Smaj  Smin  Az Depth   Err Ndef Nsta "
    "Gap  mdist  Mdist Qual   Author      OrigID"
)
JMA = """\
J2012060708091050 010 350600 050 1393000 050 123405045D   511   3100SOMEWHERE                20K
J2012060808091050 010 350600 050 1393000 050 50     A5v   721   3100SOMEWHERE                 9A
J2012060908091050 010 350600 050 1393000 050  0     12v   723   3100A QUARRY                  9A
U2012061008091050    - 73000    -1101500    100     55B         9   FAR FIELD
"""
JMA_INTENSITY = """\
地震の発生日,地震の発生時刻,震央地名,緯度,経度,深さ,\uff2d,最大震度
2012/06/07,08:09:10.5,沖,35°06.0\u2032N,139°30.0\u2032E,30\xa0km,4.5,震度1
2012/06/08,08:09:10.5,沖,35°06.0\u2032N,139°30.0\u2032E,10 km,不明,震度1
2012/06/09,08:09,詳細不明,不明データ,不明データ,不明データ,不明,震度1
"""


def isf_origin(second, latitude, kind, number):
    when = f"2012/06/07 08:09:{second:05.2f}"
    return f"{when:36}{latitude:8.4f} {-170.5:9.4f}{'14.0f':>23}{kind:>40} ISC{number:>15}"


def rows(catalog):
    times = catalog["time"].dt.strftime("%m-%d %T.%f").str.slice(0, -5)
    return catalog.assign(time=times).fillna(-1).to_numpy().tolist()


def test_ndk(read):
    catalog = read(NDK + NDK.replace("06/07", "06/08"))
    assert len(catalog) == 2
    assert rows(catalog)[0] == ["06-07 08:10:00.0", -10.25, -170.5, 140, 6, "Mw"]


@pytest.mark.parametrize("lost", range(5))
def test_an_ndk_record_that_lost_a_line_is_refused(read, lost):
    lines = NDK.splitlines(keepends=True)
    with pytest.raises(InputError, match=r"row [67] is damaged"):
        read(NDK + "".join(lines[:lost] + lines[lost + 1 :]) + NDK)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_iscs_catalogue(read, line_end):
    catalog = read(ISC.replace("\n", line_end))
    assert rows(catalog) == [
        ["06-07 08:09:10.5", -10.25, -170.5, 14, 5, "mb"],
        ["06-09 08:09:10.5", 11, 21, -1, 7.5, "MW"],
    ]
    assert catalog.attrs["repairs"]["non-earthquakes of type 'km' dropped"] == 1
    assert catalog.attrs["repairs"]["events without a magnitude dropped"] == 1


def test_isf(read):
    magnitudes = [
        "Magnitude  Err Nsta Author      OrigID",
        "mb     5.4       10 BJI              2",
        "mb     5.0 0.1   20 ISC              1",
    ]
    lines = [
        "DATA_TYPE BULLETIN IMS1.0:short",
        *("Event 700000001 Somewhere", ORIGINS, isf_origin(10.5, -10.25, "ke", 1), " (#PRIME)"),
        *(isf_origin(12, -11, "uk", 2), "", *magnitudes),
        *("Event 700000002 A mine", ORIGINS, isf_origin(30, 5, "km", 1), *magnitudes, "STOP"),
    ]
    assert rows(read("\n".join(lines))) == [["06-07 08:09:10.5", -10.25, -170.5, 14, 5, "mb"]]


def test_jmas_hypocentre_records(read):
    assert rows(read(JMA)) == [
        ["06-06 23:09:10.5", 35.1, 139.5, 12.34, 4.5, "MD"],
        ["06-07 23:09:10.5", 35.1, 139.5, 50, -1.5, "MV"],
        ["06-09 23:09:10.5", -7.5, -110.25, 100, 5.5, "mb"],
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "shift_jis"])
def test_jmas_intensity_database(tmp_path, encoding):
    path = tmp_path / "list.csv"
    text = JMA_INTENSITY if "utf" in encoding else JMA_INTENSITY.replace("\xa0", " ")
    path.write_text(text, encoding=encoding)
    catalog = read_catalog(path, encoding=None if "utf" in encoding else encoding)
    assert rows(catalog) == [["06-06 23:09:10.5", 35.1, 139.5, 30, 4.5]]


def test_a_quotation_mark_in_fdsn_text_is_part_of_the_name(read):
    names = ['"Old Mill" quarry, NW', "L'Aquila", '5" N of X', '"Unclosed', "2 km N, of; town"]
    lines = [f"x{at}|2020-01-01T01:0{at}:03|1|2|3|4|{name}" for at, name in enumerate(names)]
    header = "#EventID|Time|Latitude|Longitude|Depth/km|Magnitude|EventLocationName"
    catalog = read("\n".join([header, *lines]))
    assert list(catalog["time"].diff()[1:]) == [pd.Timedelta(minutes=1)] * 4
