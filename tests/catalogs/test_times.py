import numpy as np
import pandas as pd
import pytest

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.catalogs.time_values import CARRIED

TOHOKU = "2011-03-11 14:46:18.1"
PARTS = "2011,3,11,14,46,18.1"


def utc(text):
    return pd.Timestamp(text, tz="UTC")


@pytest.fixture
def read_time(read):
    def read_time(names, cells, **options):
        catalog = read(f"{names},lat,lon,depth,M\n{cells},38.1,142.9,24,9.0", **options)
        assert catalog.iloc[0, 1:5].tolist() == [38.1, 142.9, 24, 9]
        return catalog["time"][0]

    return read_time


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        ("Year,Mo,Day,H,Min,Sec", PARTS),
        ("YR,MO,DY,HR,MN,SC", PARTS),
        ("Y,M,D,H,M,S", PARTS),
        ("yr,mn,dy,hr,mi,sec", PARTS),
        ("Jahr,Monat,Tag,Stunde,Minute,Sekunde", PARTS),
        ("An,Mois,Jour,Heure,Mn,Seconde", PARTS),
        ("Year,Month,Day,Saat,Dakika,Saniye", PARTS),
        ("origin_year,origin_month,origin_day,origin_hour,origin_min,origin_sec", PARTS),
        ("D,M,Year,h,m,s", "11,Mar,2011,14,46,18.1"),
        ("Date,Agency,H,M,S", "2011-03-11,JMA,14,46,18.1"),
        ("Date,Agency,Ora,Minuti,Secondi", "2011-03-11,JMA,14,46,18.1"),
        ("date,time,csec", "2011-03-11,14:46:18,10"),
        ("Date,GMT", "2011-03-11,144618.1"),
        ("date,time", "2011-03-11,1899-12-30 14:46:18.1"),
        ("time,hour,minute,second", "2011-03-11,14,46,18.1"),
        ("date,hora,min,seg", "2011-03-11,14,46,18.1"),
        ("date,time,sec", "2011-03-11,14:46,18.1"),
        ("time,S", "2011-03-11 14:46:00,18.1"),
        ("date,HrMn,sec", "20110311,1446,18.1"),
        ("date,hour,minute,second,ms", "2011-03-11,14,46,18,100"),
        ("time,microsecond", "2011-03-11 14:46:18,100000"),
        ("date,Agency,Uhrzeit", "2011-03-11,JMA,14:46:18.1"),
        ("timestamp,Ora", "2011-03-11,14h46m18.1s"),
        ("date,HR", "2011-03-11,14:46:18.1"),
        ("date,time,AM/PM", "2011-03-11,2:46:18.1,PM"),
        ("time,hour,minute,second", f"{TOHOKU},14,46,18.1"),
        ("year,month,day,hour,minute,second,decimal year", f"{PARTS},2011.19"),
        ("year,month,day", "2011,3,11.61548726852"),
        ("time", "40613.61548726852"),
        ("time", "734573.61548726852"),
        ("date,time", "40613,0.61548726852"),
        ("date,time", "40613,14:46:18.1"),
        ("Time (UTC+9)", "2011-03-11 23:46:18.1"),
        ("Date,Time GMT-10", "2011-03-11,04:46:18.1"),
        ("time,timezone", "2011-03-11 23:46:18.1,Asia/Tokyo"),
        ("yyyy-mm-dd,hh:mm:ss.ss", "2011-03-11,14:46:18.1"),
        ("Data,Hora", "2011-03-11,14:46:18.1"),
        ("time", '"2011/03/11,14:46:18.1"'),
        ("Date - Time", "11 March 2011 - 02:46:18.1 PM"),
        ("time,tz", f"{TOHOKU},540"),
        ("Date,UTC time,Local time(*)", "2011-03-11,14:46:18.1,00:46:18"),
    ],
)
def test_no_part_of_a_time_is_lost(read_time, names, cells):
    assert read_time(names, cells) == utc(TOHOKU)


def test_a_compact_time_without_seconds_is_not_a_count_since_1970(read_time):
    assert read_time("time", "201103111446") == utc("2011-03-11 14:46")


def test_hours_complete_only_the_dates_that_lack_them(read):
    text = "date,hour,min,lat,lon,M\n2011-03-11 14:46,14,46,1,2,3\n2011-03-12,15,15,1,2,3"
    assert list(read(text)["time"]) == [utc("2011-03-11 14:46"), utc("2011-03-12 15:15")]


def test_parts_beside_the_dates_of_a_frame():
    days = {"date": pd.to_datetime(["2011-03-11"]), "H": 14, "Min": 46, "S": 18.1}
    assert read_catalog(pd.DataFrame(days).assign(lat=1, lon=2, M=3))["time"][0] == utc(TOHOKU)


def test_neighbours_that_are_no_part_of_the_time_are_left_alone(read):
    counts = np.random.default_rng(0).integers(3, 12, 30)
    rows = "".join(f"2011-03-{day + 1},14,46,{n},1,2,12,4\n" for day, n in enumerate(counts))
    catalog = read(f"date,hour,minute,stations,lat,lon,H,M\n{rows}")
    assert set(catalog["time"].dt.strftime("%T")) == {"14:46:00"}
    catalog = read("date,hour,M,lat,lon,H\n2011-03-11,14,5,1,2,12")
    assert (catalog["time"][0], catalog["magnitude"][0]) == (utc("2011-03-11 14:00"), 5)


@pytest.mark.parametrize(
    ("names", "cells", "right"),
    [
        ("time", "1990-03-04T04:60:61.33", "1990-03-04 05:01:01.33"),
        ("time", "1990-12-31 23:59:60.5Z", "1991-01-01 00:00:00.5"),
        ("date,time", "1990-03-04,00:00:-0.12", "1990-03-03 23:59:59.88"),
        ("date,time", "1990-03-04,24:00:05", "1990-03-05 00:00:05"),
        ("year,month,day,hour,minute,second", "2016,3,4,4,10,-0.12", "2016-03-04 04:09:59.88"),
        ("year,month,day,hour,minute,second", "2016,3,4,4,60,1", "2016-03-04 05:00:01"),
    ],
)
def test_odd_minutes_and_seconds_carry_over(read, names, cells, right):
    catalog = read(f"{names},lat,lon,depth,mag\n{cells},1,2,3,4")
    assert catalog["time"][0] == utc(right)
    assert catalog.attrs["repairs"] == {CARRIED: 1}


@pytest.mark.parametrize(
    ("names", "cells", "message"),
    [
        ("Year,Mo,Day,Min,Sec", "2011,3,11,46,18.1", "--column hour=NAME"),
        ("date,hour,sec", "2011-03-11,14,18.1", "--column minute=NAME"),
        ("date,hour,minute", "2011-03-11,14,99", "impossible minute"),
        ("time", "2011-03-11 14:99:00", "not a date"),
        ("time", "55631.6", "not a date"),
        ("Time (AEST)", TOHOKU, "--timezone"),
        ("date,time_KST", "2011-03-11,23:46", "--timezone"),
        ("felt,checked", "2011-03-11,2011-03-12", "--column time=NAME"),
        ("time,timezone", f"{TOHOKU},JST", "--timezone"),
        ("年,月,日,時,分,秒", PARTS, "--timezone"),
        ("Date UTC,Local time", "2011-03-11,23:46", "one zone"),
    ],
)
def test_a_doubtful_time_is_refused(read_time, names, cells, message):
    with pytest.raises(InputError, match=message):
        read_time(names, cells)


def test_serial_days_can_be_local(read_time):
    assert read_time("time", "40613.5", timezone="+09:00") == utc("2011-03-11 03:00")


def test_an_hour_far_from_the_date_is_no_depth_if_another_column_is(read):
    catalog = read("date,lat,lon,depth,mag,H\n2011-03-11,1,2,24,9,14")
    assert catalog["time"][0] == utc("2011-03-11 14:00")


def test_a_remark_that_may_name_a_zone_is_pointed_out(read):
    text = "Time ({}),lat,lon,depth,mag\n2011-03-11 14:46,1,2,24,9"
    assert read(text.format("yyyy-mm-dd hh:mm")).attrs["repairs"] == {}
    assert list(read(text.format("Beijing")).attrs["repairs"]) == [
        "times under 'Time (Beijing)' read as UTC (see --timezone)"
    ]
