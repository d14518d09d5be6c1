import pandas as pd
import pytest

from tamiz.core.errors import InputError
from tamiz.tables.reading import read_table

BODY = [[f"P{i}", "NS"[i % 2], 5 + i * i / 8, 20 + i % 5, 1.5 + i % 3, 7 * i] for i in range(9)]
HEADERS = {
    "one group": (
        "plot,site,Soil,,yield,n\n,,pH,clay,,",
        "A1:A2 B1:B2 C1:D1 E1:E2 F1:F2",
        "plot,site,pH,clay,yield,n",
    ),
    "years below": (
        "plot,site,Yield,,,n\n,,2019,2020,2021,",
        "A1:A2 B1:B2 C1:E1 F1:F2",
        "plot,site,Yield 2019,Yield 2020,Yield 2021,n",
    ),
    "years twice": (
        ",,Yield,,Height,\nplot,site,2019,2020,2019,2020",
        "C1:D1 E1:F1",
        "plot,site,Yield 2019,Yield 2020,Height 2019,Height 2020",
    ),
    "a group's name in each of its columns": (
        "plot,site,Yield,Yield,Yield,n\n,,2019,2020,2021,",
        "",
        "plot,site,Yield 2019,Yield 2020,Yield 2021,n",
    ),
    "uneven doses": (
        "plot,site,N,,,n\n,,0,40,120,",
        "C1:E1",
        "plot,site,N 0,N 40,N 120,n",
    ),
    "years above": (
        "plot,site,2019,,2020,\n,,N,K,N,K",
        "A1:A2 B1:B2 C1:D1 E1:F1",
        "plot,site,N (2019),K (2019),N (2020),K (2020)",
    ),
    "units beside": (
        "plot,site,Soil,,,yield\n,,pH,clay,sand,t/ha",
        "C1:E1",
        "plot,site,pH,clay,sand,yield",
    ),
    "units under a group": (
        "plot,site,Yield,,pH,n\n,,kg/ha,bu/ac,,",
        "C1:D1",
        "plot,site,Yield kg/ha,Yield bu/ac,pH,n",
    ),
    "title and units": (
        "Ensayo 2020,,,,,\nplot,site,Soil,,yield,n\n,,P,K,,\n,,mg/kg,meq/100g,t/ha,",
        "A1:F1 A2:A3 B2:B3 C2:D2 E2:E3 F2:F3",
        "plot,site,P,K,yield,n",
    ),
    "three rows": (
        "plot,site,Wet,,Dry,\n,,Leaf,,Leaf,\n,,N,K,N,K",
        "A1:A3 B1:B3 C1:D1 E1:F1 C2:D2 E2:F2",
        "plot,site,N (Wet),K (Wet),N (Dry),K (Dry)",
    ),
    "units with digits": (
        "plot,site,a,b,c,d\n,,meq/100g,g/1000 seeds,0-9,cmol(+)/kg",
        "",
        "plot,site,a,b,c,d",
    ),
    "scales": ("plot,site,a,b,c,d\n,,0-14,1:2.5,1000 kg,", "", "plot,site,a,b,c,d"),
    "one multiple": ("plot,site,a,b,c,d\n,,,,1000 kg/ha,", "", "plot,site,a,b,c,d"),
    "methods": ("plot,site,a,b,c,d\n,,Olsen,Bray,,\n,,ppm,mg/kg,%,", "", "plot,site,a,b,c,d"),
    "labelled units": ("plot,site,a,b,c,d\nUnit,,%,%,%,%", "", "plot,site,a,b,c,d"),
}


@pytest.mark.parametrize("name", HEADERS)
def test_a_header_of_several_rows_in_a_workbook_and_saved_as_csv(read, workbook, name):
    header, merged, names = HEADERS[name]
    rows = [
        [int(c) if c.isdecimal() else c or None for c in r.split(",")] for r in header.split("\n")
    ]
    text = "\n".join([header, *(",".join(map(str, row)) for row in BODY)])
    for frame in read_table(workbook(rows + BODY, merged.split())), read(text):
        assert list(frame) == names.split(",")
        assert frame.to_numpy().tolist() == BODY


def test_uneven_doses_under_a_merged_cell(workbook):
    rows = [[None, None, "N rate"], ["plot", "site", 0, 40, 120, 300], *BODY]
    frame = read_table(workbook(rows, ["C1:F1"]))
    assert (list(frame)[2:4], len(frame)) == (["N rate 0", "N rate 40"], 9)


def test_data_straight_under_a_merged_name_stays_data(workbook):
    frame = read_table(workbook([["plot", "site", "Position", None, "y", "n"], *BODY], ["C1:D1"]))
    assert (list(frame)[2:4], len(frame)) == (["Position", "Position (2)"], 9)


def test_a_first_plot_that_was_lost_is_no_row_of_units(read):
    with pytest.raises(InputError, match="row 2: 'lost'"):
        read("plot,a,b\nP1,lost,lost\nP2,1.5,2\nP3,2.5,3\nP4,3.1,5\n")


def test_cells_merged_downwards_fill_their_rows_only(workbook):
    rows = [["site", "rain", "y"], ["North", 310, 1], [None, None, 4], [None, 95, 2], ["Sur", 7, 9]]
    frame = read_table(workbook(rows, ["A2:A3", "B2:B3"]))
    assert frame["site"].astype(object).fillna("").tolist() == ["North", "North", "", "Sur"]
    assert frame["rain"].tolist() == [310, 310, 95, 7]


def test_labels_written_once_for_each_group_are_pointed_out(read):
    frame = read("site,y\nNorth,1\n,4\n,2\nSur,9\n,7\n")
    assert frame.attrs["repairs"] == {
        "empty cells in 'site' read as missing, not as the label above them": 3
    }


def test_a_number_merged_across_columns_is_pointed_out(workbook):
    frame = read_table(workbook([list("abcdef"), *BODY], ["D4:E4"]))
    assert frame.attrs["repairs"] == {"cells merged across columns read in the first of them": 1}


def test_headings_merged_across_the_table_are_no_data(workbook):
    rows = [list("abcdef"), ["Block I"], *BODY[:4], ["Block II"], *BODY[4:]]
    assert read_table(workbook(rows, ["A2:F2", "A7:F7"])).to_numpy().tolist() == BODY


def test_a_percent_cell_among_plain_numbers_is_pointed_out(workbook):
    frame = read_table(workbook([["clay"], [31], [0.3], [45]], formats={"A3": "0.0%"}))
    assert frame["clay"].tolist() == [31, 0.3, 45]
    assert "percent cells" in next(iter(frame.attrs["repairs"]))


def test_merged_cells_in_ods(tmp_path):
    index = pd.MultiIndex.from_product([["North", "South"], [1, 2, 3]], names=["site", "plot"])
    table = pd.DataFrame({"y": [2.5, 1.5, 7.0, 3.0, 4.5, 1.0]}, index)
    table.to_excel(tmp_path / "t.ods", engine="odf")
    assert read_table(tmp_path / "t.ods").to_dict("list") == table.reset_index().to_dict("list")
