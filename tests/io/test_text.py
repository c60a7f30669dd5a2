import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scaleinv.export.tables import grid_csv
from scaleinv.io import probe, read_image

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
    "comments without a space": "#scan\n#size 7 9\n#########\n" + table(" ") + "%end\n",
    "commented header": "# " + table(header=range(9)),
    "double spacing": table().replace("\n", "\r\r\n"),
    "padded title": "Sample,steel,,,,,,,\n" + table(header=range(9)),
    "bars": table("|"),
    "blank columns around": "".join(f",,{line},,\n" for line in table(header=NAMES).splitlines()),
    "settings above": "File,scan.dat\nGain,2\n-----\n" + table(),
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
        ("x,y,z\n0.3,5,2\n4,5,1\n7,1,9\n", "x, y, z"),
        ("".join(f"{x} {y} {x * y % 5}\n" for x in range(4) for y in range(4)), "x, y, z"),
        ("1,7,3\n" * 1000, "1,000 rows and 3 columns"),
        ("file,dose,age\na.png,5,31\nb.png,2,40\nc.png,7,22\n", "'file' column"),
        ("dose;File;age\n5;1;31\n2;7;40\n7;3;22\n", "'file' column"),
        ("file,group,subject\na.png,old,Ann\nb.png,new,Bob\n", "'file' column"),
        ("1\n2\n3\n", "1-D"),
        ("1,2,3\n", "1-D"),
        ("Dear reader,\nthis is a letter.\n", "no grid of numbers"),
    ],
)
def test_doubt_is_named(saved, refusal, text, cause):
    assert cause in refusal(saved(text))


PICTURE = np.random.default_rng(1).integers(0, 256, (40, 48))
TILTED = np.add.outer(np.arange(40), np.arange(48)) * 30.0 + PICTURE / 100 + 500
AXES = {
    "rounded": lambda n: (np.arange(n) * 0.0977).round(3),
    "thirds": lambda n: (np.arange(n) / 3).round(2),
    "coarsely rounded": lambda n: (np.arange(n) * 0.07).round(1),
    "falling": lambda n: (90 - np.arange(n) / 7).round(2),
    "logarithmic": lambda n: np.geomspace(1, 300, n).round(2),
    "restarting": lambda n: np.arange(n) % (n // 2),
}


@pytest.mark.parametrize("picture", [PICTURE, TILTED], ids=["rough", "tilted"])
@pytest.mark.parametrize("axis", AXES.values(), ids=AXES)
def test_coordinates_never_become_pixels(saved, refusal, picture, axis):
    across, down = axis(48), axis(40)
    for text in (
        table(grid=picture, header=list(across)),
        table(grid=picture, index=down),
        table(grid=picture, index=down, header=["y_um", *(f"x{k}" for k in range(48))]),
        table(grid=picture, index=down, header=[48, *across]),
        table(grid=np.column_stack([down, picture]), index=range(40)),
        table(grid=np.column_stack([picture, down])),
    ):
        assert "labels or pixels" in refusal(saved(text))


@pytest.mark.parametrize(
    "picture",
    [TILTED, np.pad(PICTURE, 1), np.tril(np.full((40, 40), 255)), np.hypot(*np.mgrid[:40, :48]).round(3) + 2],
    ids=["tilted", "framed", "step", "cone"],
)
def test_regular_pictures_are_read_whole(saved, picture):
    assert_array_equal(read_image(saved(table(grid=picture))), picture)


@pytest.mark.parametrize("error", ["########", "#DIV/0!", "#WERT!", "#¡VALOR!", "#ЗНАЧ!", "#NV", "Err:502", "****"])
@pytest.mark.parametrize("where", [(0, 0), (3, 0), (6, 0), 0, 6, (slice(None), 0)], ids=str)
@pytest.mark.parametrize("delimiter", ", ")
def test_an_error_value_never_drops_its_row_or_column(saved, refusal, error, where, delimiter):
    cells = GRID.astype(object)
    cells[where] = error
    assert f"{error!r} is not a number" in refusal(saved(table(delimiter, grid=cells)))


@pytest.mark.parametrize("between", ["\n", "\n\n", " \n", "# frame 2\n", "%\n", ",,,,,,,,\n", "\f\n", "Frame 2\n"])
def test_two_frames_are_not_joined(saved, refusal, between):
    assert "line 8" in refusal(saved(table() + between + table()))


def test_an_exported_array_is_refused(saved, refusal):
    text = grid_csv(GRID, '{"application": "scaleinv", "panel": "wavelet"}').decode()
    assert "exported by Scaleinv" in refusal(saved(text))


@pytest.mark.parametrize(
    "names",
    [
        ("Channel:", "Width:", "Height:", "Value units:"),
        ("Kanal:", "Breite:", "Höhe:", "Value units:"),
        ("Canal :", "Largeur :", "Hauteur :", "Unités :"),
        ("Канал:", "Ширина:", "Высота:", "Единицы измерения:"),
        ("チャンネル：", "幅：", "高さ：", "値の単位："),
    ],
)
@pytest.mark.parametrize("number", [str, decimal_comma])
def test_gwyddion_gives_the_pixel_size(saved, names, number):
    values = ("Z 2", f"{number(4.5)} µm", "1400 nm", "m")
    path = saved(
        "".join(f"# {name} {value}\n" for name, value in zip(names, values, strict=True)) + table("\t", number)
    )
    [header] = probe(path)
    assert (header.pixel.width, header.pixel.height) == pytest.approx((0.5e-6, 0.2e-6), rel=1e-12, abs=0)
    assert_array_equal(read_image(path), GRID)


@pytest.mark.parametrize(
    "comments",
    [
        "# Channel: Z\n# Width: 9 px\n# Height: 7 px\n# Value units: m\n",
        "# Channel: Z\n# Pixel width: 9 nm\n# Pixel height: 7 nm\n# Value units: m\n",
        "# Sample: A\n# Wavelength: 633 nm\n# Distance: 7 mm\n# Exposure: 2 s\n",
    ],
)
def test_other_lengths_are_not_a_pixel_size(saved, comments):
    assert probe(saved(comments + table()))[0].pixel is None
