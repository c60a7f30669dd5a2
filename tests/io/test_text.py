import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scaleinv.io import read_image

GRID = np.random.default_rng(0).normal(0, 2000, (7, 9)).round(2)
NAMES = [f"V{n}" for n in range(9)]


def table(delimiter=",", number=str, header=None, index=None, grid=GRID):
    rows = [[number(value) for value in row] for row in grid.tolist()]
    if index is not None:
        rows = [[str(label), *row] for label, row in zip(index, rows, strict=True)]
    return "".join(delimiter.join(map(str, row)) + "\n" for row in ([header] if header else []) + rows)


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(".,", ",."))


def decimal_comma(value):
    return str(value).replace(".", ",")


SAME_GRID = {
    "commas": table(),
    "comma and space": table(", "),
    "tabs": table("\t"),
    "aligned": table(" ", "{:12.2f}".format),
    "scientific": table(" ", "{:.18e}".format),
    "CRLF": table().replace("\n", "\r\n"),
    "CR": table().replace("\n", "\r"),
    "semicolons": table(";", decimal_comma),
    "spaces and decimal commas": table(" ", decimal_comma),
    "quoted decimal commas": table(",", lambda value: f'"{decimal_comma(value)}"'),
    "German thousands": table(";", german),
    "English thousands": table(",", '"{:,.2f}"'.format),
    "French thousands": table(";", lambda value: german(value).replace(".", "\u202f")),
    "trailing delimiter": table().replace("\n", ",\n"),
    "title and notes": "sep=,\nScan 3,,\n,,\n" + table() + ",,\n\nend of data\n",
    "comments": "# 7 9\n" + table(" "),
    "header": table(header=NAMES),
    "pandas": table(header=["", *range(9)], index=range(7)),
    "pandas without index": table(header=range(9)),
    "pandas without header": table(index=range(7)),
    "R write.csv": table(header=['""', *NAMES], index=[f'"{n}"' for n in range(1, 8)]),
    "R write.table": table(" ", header=NAMES, index=range(1, 8)),
    "row names": table(header=["name", *NAMES], index="abcdefg"),
    "coordinates": table(header=["y/x", *np.arange(9) / 2], index=np.arange(7) / 2),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "grid.csv").write_bytes(text.encode(encoding))
        return tmp_path / "grid.csv"

    return save


@pytest.mark.parametrize("form", SAME_GRID)
def test_forms_of_one_grid(saved, read_all, form):
    assert_array_equal(read_all(saved(SAME_GRID[form])), [GRID])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("title", ["", "Höhe in µm – Probe\n"])
def test_encodings(saved, encoding, title):
    assert_array_equal(read_image(saved(title + table("\t"), encoding)), GRID)


@pytest.mark.parametrize("gap", ["", "NaN", "NA", "#N/A", "inf"])
def test_gaps_are_masked(saved, gap):
    image = read_image(saved(f"5,{gap},2\n{gap},1,7\n3,9,{gap}\n"))
    assert_array_equal(image, [[5, np.nan, 2], [np.nan, 1, 7], [3, 9, np.nan]])


@pytest.mark.parametrize("ramp", [np.arange(64).reshape(8, 8), np.add.outer(range(8), range(8))])
def test_a_ramp_is_not_taken_for_labels(saved, ramp):
    assert_array_equal(read_image(saved(table(grid=ramp))), ramp)


def test_esri_grid(saved):
    text = "ncols 3\nnrows 2\nxllcorner 0.0\ncellsize 50\nNODATA_value -9999\n4 -9999 6\n9 8 1\n"
    assert_array_equal(read_image(saved(text)), [[4, np.nan, 6], [9, 8, 1]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,5,2\n4,5\n7,1,9\n", "line 2 has 2 cells"),
        ("1,5,2\n4,5,1\n7,1", "line 3 has 2 cells"),
        ("1,5,2\n4,x5,1\n7,1,9\n", "line 2, column 2: 'x5' is not a number"),
        ("1,5x,2\n4,5,1\n7,1,9\n", "line 1, column 2"),
        ("1,5,2\n4,5,1\nTotal,10,3\n", "'Total' is not a number"),
        ("1,5,2\n,,\n7,1,9\n", "line 2 is a blank row"),
        ("1.234;12\n980;2.500\n", "decimals or thousands"),
        ("1,234\t12\n980\t2,500\n", "decimals or thousands"),
        ("0,5;1;7\n2;3.5;4\n", "'3.5' is not a number"),
        ("0,1,2,3,4\n0,2,4,6,8\n0,3,6,9,12\n", "labels or pixels"),
        ("1\n2\n3\n", "1-D"),
        ("1,2,3\n", "1-D"),
        ("Dear reader,\nthis is a letter.\n", "no grid of numbers"),
    ],
)
def test_doubt_is_named(saved, refusal, text, cause):
    assert cause in refusal(saved(text))
