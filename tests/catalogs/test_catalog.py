import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.examples import EXAMPLES
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.catalogs.times import NO_TIME_OF_DAY
from tamiz.seismic.zones import Zone, parse_zone

EVENT = [pd.Timestamp("2010-02-27 06:34:00", tz="UTC"), -36.1, -72.9, 22.9, 8.8]
HEADER = "time,lat,lon,depth,mag"
PLACE = "-36.1,-72.9,22.9,8.8"
QUAKEML = """<?xml version="1.0" encoding="ISO-8859-1"?>
<q:quakeml xmlns="http://quakeml.org/xmlns/bed/1.2" xmlns:q="http://quakeml.org/xmlns/quakeml/1.2">
<eventParameters><event publicID="smi:é"><description><type>region name</type></description>
<preferredMagnitudeID>b</preferredMagnitudeID>
<origin><time><value>2010-02-27T06:34:00Z</value></time><depth><value>22900</value></depth>
<latitude><value>-36.1</value></latitude><longitude><value>-72.9</value></longitude></origin>
<magnitude publicID="a"><mag><value>7.2</value></mag></magnitude>
<magnitude publicID="b"><mag><value>8.8</value></mag></magnitude>
</event></eventParameters></q:quakeml>"""
FEATURE = {
    "properties": {"mag": 8.8, "time": 1267252440000},
    "geometry": {"coordinates": [-72.9, -36.1, 22.9]},
}
SAME_EVENT = {
    "offset": f"{HEADER}\n2010-02-27T03:34:00-0300,{PLACE}",
    "60th second": f"{HEADER}\n2010-02-27 06:33:60.0,{PLACE}",
    "twelve-hour clock": f"{HEADER}\n2/27/2010 6:34 AM,{PLACE}",
    "month name": f"{HEADER}\n27 Feb 2010 06:34:00 UTC,{PLACE}",
    "compact": f"{HEADER}\n20100227063400,{PLACE}",
    "epoch": f"{HEADER}\n1267252440,{PLACE}",
    "local beside utc": f"Fecha Local,Fecha UTC,lat,lon,prof,mag\n"
    f"2010-02-27 03:34,2010-02-27 06:34,{PLACE}",
    "date and clock": "Fecha;Hora;Latitud;Longitud;Prof. (Km);Mag.;Tipo Mag.\n"
    "27/02/2010;6:34:00;-36,100;-72,900;22,9;8,8;4",
    "compact date and clock": f"date,{HEADER}\n20100227,63400,{PLACE}",
    "parts": f"year,month,day,hour,minute,second,lat,lon,depth,M\n2010,2,27,6,33,60,{PLACE}",
    "two MM": f"YYYY,MM,DD,hh,mm,ss,lat,lon,depth,Mw\n2010,2,27,6,34,0,{PLACE}",
    "parts and clock": f"year,month,day,{HEADER}\n2010,2,27,06:34,{PLACE}",
    "magnitude type first": f"{HEADER}\n2010-02-27 06:34,-36.1,-72.9,22.9,Mw 8.8",
    "clock under hour": f"date,hour,lat,lon,depth,mag\n2010-02-27,06:34,{PLACE}",
    "units": f"{HEADER}\n2010-02-27 06:34,36.1°S,72.9 W,22.9 km,8.8 Mww",
    "one cell": "time,Latitud / Longitud,depth,mag\n2010-02-27 06:34,-36.100  -72.900,22.9,8.8",
    "degrees and minutes": f"{HEADER}\n2010-02-27 06:34,36°06.0\u2032S,72°54.0'W,22.9,8.8",
    "arc seconds": f"{HEADER}\n2010-02-27 06:34,S 36 05 60,-72:53:60.0,22.9,8.8",
    "hypo71": f"{HEADER}\n2010-02-27 06:34,36S06.00,72W54.00,22.9*,8.8",
    "minutes in one cell": "time,lat/lon,depth,mag\n2010-02-27 06:34,36 06.0 S 72 54.0 W,22.9,8.8",
    "minutes apart": "time,lat_deg,lat_min,lon_deg,lon_min,depth,mag\n"
    "2010-02-27 06:34,-36,6,-72,54,22.9,8.8",
    "bare minutes apart": "date,hr,min,lat,min,NS,lon,min,EW,depth,mag\n"
    "2010-02-27,6,34,36,6,S,72,54,W,22.9,8.8",
    "hemispheres apart": "time,lat,NS,lon,EW,depth,mag\n2010-02-27 06:34,36.1,S,72.9,W,22.9,8.8",
    "header in a comment": "# A list\n# Date Time Lat Lon Depth (km) M\n# ----\n"
    "2010-02-27 06:34 -36.1 -72.9 22.9 8.8",
    "labelled header": f"% Columns: time, lat, lon, depth, mag\n% v2\n2010-02-27T06:34,{PLACE}",
    "header far above": "# Year Mo Day H Min Sec Lat Lon Depth M\n#      (km)\n"
    "2010  2 27  6 34 0.0  -36.1  -72.9  22.9  8.8",
    "zmap under comments": "% made by hand, 2010\n-72.9 -36.1 2010.157 2 27 8.8 22.9 6 34 0",
    "pycsep": "-72.9,-36.1,8.8,2010-02-27T06:34:00.000000,22.9,0,",
    "metres": f"{HEADER}\n2010-02-27 06:34,-36.1,-72.9,22900,8.8",
    "units row": f"{HEADER}\nUTC,deg,deg,m,Mw\n2010-02-27 06:34,-36.1,-72.9,22900,8.8",
    "italian": f"Data,Latitudine,Longitudine,Profondità,Magnitudo\n2010-02-27 06:34,{PLACE}",
    "south and west": "time,Latitud Sur,Longitud (°O),depth,M\n2010-02-27 06:34,36.1,72.9,22.9,8.8",
    "scale in brackets": f"{HEADER}\n2010-02-27 06:34,{PLACE}[MW]",
    "scedc": "#YYY/MM/DD HH:mm:SS.ss ET MAG M LAT LON DEPTH EVID\n"
    + "2010/02/27 06:34:00.00 eq 8.8 w -36.1 -72.9 22.9 3301561\n" * 9
    + "\nNumber of events: 9",
    "to 360": f"{HEADER}\n2010-02-27 06:34,-36.1,287.1,22.9,8.8",
    "float noise": f"{HEADER}\n2010-02-27 06:34,-36.1,-72.9,22.9,8.80000019",
    "fdsn text": "#EventID|Time|Latitude|Longitude|Depth/km|MagType|Magnitude|Place\n"
    "x|2010-02-27T06:34:00|-36.1|-72.9|22.9|mww|8.8|Maule, Chile",
    "zmap": "-72.9 -36.1  2010.157 2 27 8.8 22.9 6 34 0",
    "quakeml": QUAKEML,
    "geojson": json.dumps({"features": [FEATURE]}),
}


@pytest.mark.parametrize("variant", SAME_EVENT)
def test_every_spelling_gives_the_same_event(read, variant):
    catalog = read(SAME_EVENT[variant])
    assert list(catalog)[:5] == ["time", "latitude", "longitude", "depth", "magnitude"]
    assert catalog.iloc[:, :5].to_numpy().tolist() == [EVENT]


def test_a_heading_gives_the_unit_and_no_side_if_it_names_both(read):
    event = read("time,Lat (N/S),Lon (E/W),Depth (mi),mag\n2010-02-27 06:34,1,2,10,4").iloc[0]
    assert event.tolist()[1:4] == [1, 2, 16.09344]


def test_frames(read):
    catalog = read(SAME_EVENT["offset"])
    in_tokyo = catalog.assign(time=catalog["time"].dt.tz_convert("Asia/Tokyo"))
    single = catalog.astype({"magnitude": "float32"})
    for frame in [pl.from_pandas(catalog), catalog.set_index("time"), in_tokyo, single]:
        assert_frame_equal(read_catalog(frame), catalog)


def test_local_times_need_their_zone(read):
    text = f"Hora local,lat,lon,depth,mag\n2010-02-27 03:34,{PLACE}"
    with pytest.raises(InputError, match="--timezone"):
        read(text)
    assert read(text, timezone="America/Santiago")["time"][0] == EVENT[0]


def test_columns_can_be_named(read):
    text = f"when,lat,lon,depth,size\n2010-02-27 06:34,{PLACE}"
    with pytest.raises(InputError, match="--column time=NAME"):
        read(text)
    columns = {"time": "When", "magnitude": "size"}
    assert read(text, SAME_EVENT["offset"], columns=columns).to_numpy().tolist() == [EVENT]


def test_what_is_left_out_is_counted(read):
    catalog = read(
        f"{HEADER},type\n2010-01-04 01:00,1,2,3,4.4567,earthquake\n2010-01-03 01:00,1,2,,4,\n"
        "2010-01-02 01:00,1,2,3,4,quarry blast\n2010-01-01 01:00,1,2,3,,earthquake\n"
    )
    assert catalog["magnitude"].tolist() == [4, 4.4567]
    assert catalog.attrs["repairs"] == {
        "events kept without a depth": 1,
        "non-earthquakes of type 'quarry blast' dropped": 1,
        "events without a magnitude dropped": 1,
    }


@pytest.mark.parametrize("depth", ["menos de 1", "<1", "shallow", "10-20"])
def test_an_unreadable_depth_is_missing_and_counted(read, depth):
    catalog = read(f"{HEADER}\n2010-01-01 01:00,1,2,12,4\n2010-01-02 01:00,1,2,{depth},4")
    np.testing.assert_array_equal(catalog["depth"], [12, np.nan])
    assert catalog.attrs["repairs"]["depths that are not numbers read as missing"] == 1


def test_a_row_of_means_is_no_event_unless_it_has_a_date(read):
    rows = [f"2010-01-0{day} 01:00,{day}.5,{2 * day}.25,{day}0,{day}.1" for day in (1, 2, 6, 7)]
    for label, n_events in [("Mean", 4), ("2010-01-08 01:00", 5)]:
        assert len(read("\n".join([HEADER, *rows, f"{label},4.5,8.25,40,4.1"]))) == n_events


def test_the_latest_revision_is_kept_in_any_order(read):
    old = f"{HEADER},id,updated\n2010-01-01 01:00:01,1,2,3,4.0,us1,2010-01-02\n"
    new = f"{HEADER},id,updated\n2010-01-01 01:00:03,1.1,2,3,4.2,us1,2015-01-01\n"
    for files in [(old, new), (new, old)]:
        assert read(*files)["magnitude"].tolist() == [4.2]


@pytest.mark.parametrize(
    "files",
    [
        ["2010-01-01 01:00:01,1,2,3,4,a\n2010-01-01 01:00:01,1,2,3,4,b"],
        ["2010-01-01 01:00:01,1,2,3,4,\n2010-01-01 01:00:01,1,2,3,4.1,"],
        ["2010-01-01,1,2,3,4,\n2010-01-01,1,2,3,4,"],
        ["2010-01-01 01:00:01,1,2,3,4,1", "2010-01-01 01:00:20,1,2,3,5,1"],
        ["2010-01-01 01:00:01,1,2,3,4,ev1", "2011-01-01 01:00:01,1,2,3,4,ev1"],
    ],
)
def test_distinct_events_are_never_repeats(read, files):
    texts = [f"{HEADER},id\n{rows}" for rows in files]
    assert len(read(*texts)) == 2
    assert len(read(*texts, *texts)) == 2


def test_a_lost_time_of_day_is_reported_and_the_order_is_fixed(read):
    rows = ["2010-01-01,1,2,3,4", "2010-01-01,1,2,3,6"]
    catalog = read("\n".join([HEADER, *rows]))
    assert catalog.attrs["repairs"] == {NO_TIME_OF_DAY: 2}
    assert_frame_equal(catalog, read("\n".join([HEADER, *rows[::-1]])))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}\n2010-01-01,139.7,35.6,3,4", "row 2: '139.7' is an impossible latitude"),
        (f"{HEADER}\n2010-01-01,1,2,3,45", "impossible magnitude"),
        (f"{HEADER}\n2010-01-01,1,2,3,4\n2010-01-02,1,2,3,4.x", "row 3: '4.x' is not a number"),
        (f"{HEADER}\n2010-01-01,36°75'S,2,3,4", "impossible arc minute"),
        (f"{HEADER}\n2010-01-01,36.1 E,2,3,4", "'36.1 E' is not a latitude"),
        (f"{HEADER}\n03/04/2010,{PLACE}", "--date-order"),
        (f"{HEADER}\n34:11.5,{PLACE}", "not a date"),
        (f"Fecha,Hora,Hora UTC,lat,lon,prof,mag\n2010-02-26,23:00,02:00,{PLACE}", "may be local"),
        ("# lat lon dec year mo dy M\n#\n1 2 2010.1 2 27 8.8 22 6 34 0", "a comment names 7"),
        (QUAKEML[:-30], "damaged"),
        (QUAKEML.replace("?>", '?><!DOCTYPE q [<!ENTITY a "b">]>'), "DOCTYPE"),
        ('{"a": 1}', "not GeoJSON"),
    ],
)
def test_unusable_catalogs(read, text, message):
    with pytest.raises(InputError, match=f"0.txt: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("name", "n_events", "first_time"),
    [
        ("comcat.csv", 1085, "1990-02-05 07:17:44"),
        ("comcat_excel_mangled.csv", 299, "2001-02-26 00:00:00"),
        ("csn_chile.csv", 653, "2020-01-01 00:11:23"),
        ("fdsn_sed.txt", 21, "2005-05-12 01:38:05"),
        ("geonet.csv", 500, "2004-01-27 15:02:42"),
        ("ign_spain.csv", 20, "2017-01-01 00:48:55"),
        ("iscgem_suppl.csv", 269, "1904-12-02 02:19:12"),
        ("jma_csep.csv", 500, "1919-11-10 13:31:03"),
        ("pycsep.csv", 829, "2019-07-06 03:22:35"),
        ("quakeml_sed.xml", 48, "2024-01-04 09:20:07"),
        ("usgs.geojson", 106, "1901-08-09 18:33:00"),
        ("zmap_california.zmap", 158, "1986-07-20 14:29:45"),
    ],
)
def test_agency_files(shared, name, n_events, first_time):
    catalog = read_catalog(shared / "data/catalog-formats" / name)
    assert (len(catalog), str(catalog["time"][0])[:19]) == (n_events, first_time)
    assert catalog["time"].is_monotonic_increasing


def test_overlapping_downloads_merge(shared):
    assert len(read_catalog(*shared.glob("data/catalogs/chile_central_*"))) == 20_270


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_have_many_separate_targets_in_their_last_third(name):
    example, catalog = EXAMPLES[name], read_catalog(name)
    assert example.zone.contains(catalog).all()
    assert catalog.attrs["repairs"] == {}
    times = catalog["time"]
    late = times > times.min() + (times.max() - times.min()) * 2 / 3
    targets = times[late & (catalog["magnitude"] >= example.magnitude)]
    assert (targets.diff() > pd.Timedelta(days=30)).sum() > 30


def test_zones_reach_across_the_date_line():
    events = pd.DataFrame({"latitude": [0, 0, 0], "longitude": [179.5, -179.5, 0]})
    zone = parse_zone("0, 180.5, 120")
    np.testing.assert_allclose(zone.distance_km(events)[:2], [111.195, 0], atol=1e-3)
    assert zone.contains(events).tolist() == [True, True, False]
    assert Zone("all").contains(events).all()


def test_zone_names_and_mistakes():
    assert parse_zone("VALPARAISO") == Zone("Valparaíso", -33.05, -71.62, 150, 5)
    for text, message in [("Atlantis", "Tokyo"), ("139,35,9", "latitude"), ("1,2,nan", "radius")]:
        with pytest.raises(InputError, match=message):
            parse_zone(text)
