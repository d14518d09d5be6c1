"""Whatever is done to a file, each reader gives a table or an InputError."""

import json
import random

import numpy as np
import pandas as pd
import pytest

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.tables.profile import profile
from tamiz.tables.reading import read_table

SAMPLES = {
    "csv": (
        read_table,
        "Trial\nsite;sown;kg;n\n;;kg;\nSur;15/04/2010;1.234,5;1\n"
        '"a;b";3 Apr 2010 3:30 pm;-0,25;NA\nTotal;;1;1\n',
    ),
    "arff": (
        read_table,
        "@relation r\n@attribute x real\n@attribute c {a,'b c'}\n@attribute d date yyyy-MM\n"
        "@outputs c\n@data\n1,a,2010-01\n{0 2,1 'b c'}\n?,?,? {1}\n",
    ),
    "catalog": (
        read_catalog,
        "date,time,lat,lon,depth,mag,id\n2010-02-27,06:34:60,36.1 S,287,22 km,8.8,us1\n"
        "2010-02-28,07:00:00+09:00,1,2,3,4,us1\n",
    ),
    "parts": (read_catalog, "# Y M D h m s lat lon M\n#\n2010 2 27 6 34 1.5 36:06S 72.9 8.8\n"),
    "zmap": (read_catalog, "-72.9 -36.1 2010.1 2 27 8.8 22 6 34 0\n1 2 2011.5 7 1 4 5 6 7 8\n"),
    "geojson": (
        read_catalog,
        '{"features":[{"id":"a","properties":{"mag":8.8,"time":1267252440000},'
        '"geometry":{"coordinates":[1,2,3]}}]}',
    ),
    "quakeml": (
        read_catalog,
        "<quakeml><event><origin><time><value>2010-02-27T06:34:00Z</value></time>"
        "<latitude><value>1</value></latitude></origin></event></quakeml>",
    ),
}
PIECES = [*"\n\n,;\t \"'{}#%-.:/<09e\0é", "", "1e999", "9" * 25, "inf", "null", "[]", "\n\n"]


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 0, 1, 1, 4, 20, 999]) :]
    return text


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_table_or_a_clear_error(tmp_path, kind):
    read, sample = SAMPLES[kind]
    rng, path, n_read = random.Random(0), tmp_path / "file", 0
    for _ in range(60):
        path.write_text(damaged(sample, rng), encoding="utf-8")
        try:
            frame = read(path)
        except InputError as error:
            assert str(error).startswith(str(path))
        else:
            n_read += 1
            assert len(json.loads(json.dumps(profile(frame), allow_nan=False))) == frame.shape[1]
    assert n_read


@pytest.mark.parametrize("seed", range(20))
def test_numbers_survive_any_dialect_exactly(tmp_path, seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 30), rng.integers(1, 6)
    values = rng.normal(size=shape) * 10.0 ** rng.integers(-9, 13, shape[1])
    separator, decimal = [(",", "."), (";", ","), ("\t", ","), ("|", "."), (",", ",")][seed % 5]
    frame = pd.DataFrame(values).add_prefix("año ")
    encoding = ["utf-8", "cp1252", "utf-16"][seed % 3]
    frame.to_csv(tmp_path / "t", sep=separator, decimal=decimal, index=False, encoding=encoding)
    pd.testing.assert_frame_equal(read_table(tmp_path / "t"), frame, check_exact=True)
