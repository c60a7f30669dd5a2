import cProfile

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
        (CLEAN.replace("control,m2,2", "control.,m2,2"), "spell them alike"),
        (CLEAN.replace("m2,2", "m 2,2"), "spell them alike"),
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


@pytest.mark.parametrize(
    "none", ["", "NA", "N/A", "n.a.", "#N/A", "#REF!", "-", "—", "?", ".", "NaN", "NULL", "None", "<NA>", "unknown"]
)
def test_a_missing_subject_is_nobody(tmp_path, none):
    found = labelled(tmp_path, f"file,page,group,subject\né,{none},a,{none}\nday1/b,,b,{none}\nday2/b,0.0,b,Nadia\n")
    assert [one.subject for one in found] == ["", "", "Nadia"]
    assert Labels(subject="m1").with_text("subject", none).subject == ""


def test_a_group_may_be_called_none_but_a_failed_formula_is_no_group(tmp_path):
    assert labelled(tmp_path, CLEAN.replace("Müller", "none"))[0].group == "none"
    with pytest.raises(ScaleinvError, match="no group"):
        labelled(tmp_path, CLEAN.replace("Müller", "#N/A"))


def test_a_region_column_that_describes_whole_images_is_a_label(tmp_path):
    found = labelled(tmp_path, "file,region,group\né,cortex,a\nday1/b,cortex,b\nday2/b,pons,b\n")
    assert [one.others for one in found] == [(("label_region", name),) for name in ("cortex", "cortex", "pons")]
    assert [(one.group, one.region) for one in found] == [("a", ""), ("b", ""), ("b", "")]


@pytest.mark.parametrize(
    ("rows", "regions", "cause"),
    [
        ("a,,cortex,x\na,,pons,y", [""], "line 2 .* region “cortex” .* the whole image"),
        ("a,,cortex,x", ["cortex", "pons"], "none is for its region “pons”"),
        ("a,first,,x", [""], "“first” is not a whole number"),
    ],
)
def test_rows_for_other_parts_of_a_file_are_named(tmp_path, rows, regions, cause):
    entries = [Entry(Sample(Image("/a.tif")), Labels(region=name)) for name in regions]
    with pytest.raises(ScaleinvError, match=cause):
        labelled(tmp_path, f"file,page,region,group\n{rows}", entries)


def test_whole_paths_tell_stacks_of_one_name_and_different_lengths_apart(tmp_path):
    places = [("x", 0), ("y", 0), ("y", 1)]
    entries = [Entry(Sample(Image(f"/new/{folder}/a.tif", page))) for folder, page in places]
    rows = "".join(f"/old/{folder}/a.tif,{page},{folder}{page}\n" for folder, page in places)
    assert [one.group for one in labelled(tmp_path, f"file,page,group\n{rows}", entries)] == ["x0", "y0", "y1"]


@pytest.mark.parametrize("place", [lambda k: ("/a.tif", k), lambda k: (f"/{k}/a.tif", 0)])
def test_the_work_grows_in_step_with_the_rows(tmp_path, place):
    def calls(count):
        places, profile = [place(k) for k in range(count)], cProfile.Profile()
        rows = "".join(f"{path},{page},{k}\n" for k, (path, page) in enumerate(places))
        entries = [Entry(Sample(Image(*one))) for one in places]
        found = profile.runcall(labelled, tmp_path, f"file,page,group\n{rows}", entries)
        assert [one.group for one in found] == [str(k) for k in range(count)]
        return sum(one.callcount for one in profile.getstats())

    calls(1)
    assert calls(400) < 12 * calls(40)


def test_utf_8_is_never_taken_for_a_windows_encoding(tmp_path):
    entries = [Entry(Sample(Image(f"/{name}.tif"))) for name in "abcd"]
    groups = ["舅撂剑勒舅", "late", "late", "舅撂剑勒舅"]
    rows = "".join(f"{name}.tif,,{group},1,1000\n" for name, group in zip("abcd", groups, strict=True))
    assert [one.group for one in labelled(tmp_path, f"file,page,group,subject,dose\n{rows}", entries)] == groups
