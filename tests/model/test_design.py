import pytest

from scaleinv.errors import ScaleinvError
from scaleinv.model.design import with_design
from scaleinv.model.image import Image
from scaleinv.model.sample import Entry, Labels, Sample

PATHS = ("/study/day1/é.tif", "/study/day1/b.tif", "/study/day2/b.tif")
CLEAN = "file,group,subject,dose\né.tif,Müller,m1,0.5\nday1/b.tif,control,m2,1\nday2/b.tif,control,m2,2\n"


def labelled(tmp_path, content, entries=None):
    (tmp_path / "design.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    entries = entries or [Entry(Sample(Image(path)), Labels("old")) for path in PATHS]
    return [entry.labels for entry in with_design(entries, tmp_path / "design.csv")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").replace(",", ";").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";") + ";;;\n\n",
        CLEAN.replace("file,group", " File , GROUP").replace(",m", ", m").replace("\n", ",\n"),
        CLEAN.replace("day", "C:\\data\\day").replace("/", "\\").replace("é.tif", "e\u0301.TIF"),
        CLEAN.replace(".tif", "").replace("control", '"control"') + "absent,x,y,3\n",
    ],
)
def test_labels_are_read_however_a_spreadsheet_saved_them(tmp_path, content):
    expected = [("Müller", "m1", "0.5"), ("control", "m2", "1"), ("control", "m2", "2")]
    assert labelled(tmp_path, content) == [Labels(g, s, "", (("dose", dose),)) for g, s, dose in expected]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("é.tif", "e.tif"), "no row for é.tif"),
        ("file,group\né.tif,a\nb.tif,b\n", "fits both"),
        (CLEAN + "é.tif,other,m1,0.5\n", "lines 2 and 5"),
        (CLEAN.replace("control,m2,2", "Control,m2,2"), "spell them alike"),
        (CLEAN.replace("Müller", ""), "gives é.tif no group"),
        ("file,page,day\né.tif,,1\né.tif,1,2\nday1/b.tif,,1\nday2/b.tif,,1", "no page 1; pages count from 0"),
        (CLEAN.replace("file", "name"), "headed “file”"),
        (CLEAN.replace("0.5", "0,5"), "line 2 .* more cells"),
        (CLEAN.replace("dose", "Group"), "two columns"),
        (b"PK\x03\x04\x00\xff\x81" * 50, "saved as CSV"),
    ],
)
def test_a_design_that_could_mislabel_an_image_is_refused(tmp_path, content, cause):
    with pytest.raises(ScaleinvError, match=cause):
        labelled(tmp_path, content)


def test_a_row_for_a_page_or_a_region_overrides_that_for_the_file(tmp_path):
    entries = [Entry(Sample(Image("/a.tif", page)), Labels(region=name)) for page in (0, 1) for name in "xy"]
    found = labelled(tmp_path, "file,page,region,group\na.tif,,y,edge\na.tif,1,,late\na.tif,,,early\n", entries)
    assert [one.group for one in found] == ["early", "edge", "late", "edge"]
