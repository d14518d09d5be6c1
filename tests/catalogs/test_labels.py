import json

import pytest


def with_column(name, cells):
    rows = (f"2020-01-01 01:{at:02}:30,1,2,3,{at / 10},{cell}" for at, cell in enumerate(cells))
    return "\n".join([f"time,lat,lon,depth,mag,{name}", *rows])


@pytest.mark.parametrize(
    ("name", "kept", "left_out"),
    [
        ("type", "ke,se,fe,de,uk,ki,si,", "km,sm,kh,sh,kx,sx,kn,sn,kr,sr,ls"),
        ("type", "earthquake", "other,outside of network interest,rocket launch,bomb detonation"),
        ("type", "Earthquake,induced or triggered event,not reported,unknown", "stadium,ice_quake"),
        ("type", "mining induced earthquake,aftershock,volcano-tectonic", "not an earthquake"),
        ("eventtype", "Erdbeben,induziertes Erdbeben", "Sprengung,Überschallknall"),
        ("tipo", "sismo,Séisme,terremoto", "tronadura"),
        ("etype", "eq,le,re,ts", "qb,nt,sn,th"),
        ("Nature", "séisme,Séisme", "tir de carrière"),
        ("ET", "eq,eq,le", "qb"),
        ("country", "DE,DE,SE,KR,CH", ""),
        ("name", "Tohoku earthquake,Maule earthquake,Kobe", ""),
        ("type", ",unknown", "quarry blast,km"),
        ("type", "földrengés", "explosion"),
        ("type", "thrust,normal,unknown", ""),
        ("type", "mainshock,background", ""),
        ("type", "earthquake" + ",A" * 20, "B"),
    ],
)
def test_earthquakes_and_unknown_types_are_kept(read, name, kept, left_out):
    kept, left_out = kept.split(","), left_out.split(",") if left_out else []
    catalog = read(with_column(name, kept + left_out))
    assert catalog["magnitude"].tolist() == [at / 10 for at in range(len(kept))]
    dropped = {what for what in catalog.attrs["repairs"] if "dropped" in what}
    assert dropped == {f"non-earthquakes of type {label!r} dropped" for label in left_out}


def test_emscs_event_types(read):
    features = [
        {
            "geometry": {"coordinates": [20, 40, -8]},
            "properties": {"time": f"2020-01-01T01:0{at}", "depth": 8, "mag": at, "evtype": code},
        }
        for at, code in enumerate(["ke", "km", "sn"])
    ]
    assert read(json.dumps({"features": features}))["magnitude"].tolist() == [0]


@pytest.mark.parametrize("name", ["status", "evaluationstatus"])
def test_withdrawn_events_are_left_out_and_counted(read, name):
    catalog = read(with_column(name, ["reviewed", "automatic", "", "deleted", "Rejected"]))
    assert catalog["magnitude"].tolist() == [0, 0.1, 0.2]
    assert catalog.attrs["repairs"] == {
        "events with the status 'deleted' dropped": 1,
        "events with the status 'rejected' dropped": 1,
    }


def test_an_event_deleted_in_a_later_file_is_gone(read):
    text = "time,lat,lon,mag,id,status,updated\n2020-01-01 01:00:01,1,2,4,us1,{},{}"
    assert read(text.format("deleted", "2021"), text.format("automatic", "2020")).empty


@pytest.mark.parametrize(
    ("names", "cells", "right"),
    [
        ("mag,magType", "4,mww", "mww"),
        ("mag,type", "4,ML", "ML"),
        ("type,mag,type", "ke,4,mb", "mb"),
        ("Magnitud", "4 Ml", "Ml"),
        ("Magnitude (Mw)", "4", "Mw"),
        ("Mw,magtype", "4,ML", "Mw"),
        ("M", "4", None),
    ],
)
def test_the_magnitudes_type_is_kept(read, names, cells, right):
    event = read(f"time,lat,lon,{names}\n2020-01-01 01:00,1,2,{cells}").iloc[0]
    assert (event["magnitude"], event.get("magnitude_type")) == (4, right)


def origin(name, latitude, status="reviewed"):
    return (
        f'<origin publicID="{name}"><time><value>2020-01-01T01:02:03Z</value></time><latitude>'
        f"<value>{latitude}</value></latitude><longitude><value>13</value></longitude>"
        f"<evaluationStatus>{status}</evaluationStatus></origin>"
    )


def magnitude(value, owner, status="reviewed"):
    return (
        f'<magnitude publicID="m{value}"><mag><value>{value}</value></mag><originID>{owner}'
        f"</originID><evaluationStatus>{status}</evaluationStatus></magnitude>"
    )


BOTH = origin("a", 41) + origin("b", 42)
PREFERS_B = "<preferredOriginID>b</preferredOriginID>"
PREFERS_5 = "<preferredMagnitudeID>m5</preferredMagnitudeID>"


@pytest.mark.parametrize(
    ("event", "right"),
    [
        (PREFERS_B + BOTH + magnitude(5, "a") + magnitude(7, "b"), [[42, 7]]),
        (PREFERS_B + BOTH + magnitude(5, "b", "rejected") + magnitude(7, ""), [[42, 7]]),
        (PREFERS_B + PREFERS_5 + BOTH + magnitude(7, "b") + magnitude(5, "a"), [[42, 5]]),
        (PREFERS_5 + BOTH + magnitude(7, "a") + magnitude(5, "b"), [[42, 5]]),
        (origin("a", 41, "rejected") + origin("b", 42) + magnitude(7, "b"), [[42, 7]]),
        (origin("a", 41, "rejected") + magnitude(7, ""), []),
    ],
)
def test_quakeml_gives_the_magnitude_of_the_chosen_origin(read, event, right):
    catalog = read(f"<quakeml><event>{event}</event></quakeml>")
    assert catalog[["latitude", "magnitude"]].to_numpy().tolist() == right
    assert ("events with the status 'rejected' dropped" in catalog.attrs["repairs"]) == (not right)
