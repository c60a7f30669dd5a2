"""Finding objects, and keeping a set's rows in step with the rule."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tifffile

from drawn_nuclei import drawn_nuclei, overlaps
from scaleinv import Analysis, ScaleinvError, read_image
from scaleinv.export.snippets import as_command
from scaleinv.maths.scene.ground import objects_on_plain_ground
from scaleinv.maths.scene.objects import Rule, find_objects
from scaleinv.model.document import Document
from scaleinv.model.objects import searches_due, with_objects
from scaleinv.model.opening import example_paths, open_paths
from scaleinv.model.region import Region
from scaleinv.model.region_rows import with_region_added


def count(labels):
    return len(np.unique(labels[labels > 0]))


def found(document, **settings):
    return with_objects(document.with_settings(**settings), lambda *_: None)


def labels_of(analysis):
    labels = np.zeros(analysis.study.samples[0].image.shape, int)
    for number, sample in enumerate(analysis.study.samples, 1):
        if sample.cut:
            labels[sample.cut][sample.region.inside(labels.shape)] = number
    return labels


@pytest.fixture
def plate(tmp_path):
    (folder := tmp_path / "plate").mkdir()
    for seed, well in enumerate(["A1", "A10"]):
        nuclei, _ = drawn_nuclei(3, seed)
        tifffile.imwrite(folder / f"{well}-ch2.tif", nuclei)
        tifffile.imwrite(folder / f"{well}-ch1.tif", np.random.default_rng(seed).poisson(50, nuclei.shape).astype("u2"))
    return folder


@pytest.mark.parametrize(("seed", "dark"), [(0, False), (1, False), (2, True)])
def test_touching_nuclei_under_uneven_light_are_found(seed, dark):
    image, true = drawn_nuclei(9, seed)
    labels = find_objects(1000 - image if dark else image, Rule(dark=dark))
    assert count(true) == 90
    assert np.mean(overlaps(true, labels) > 0.7) >= 0.95
    assert abs(count(labels) - 90) <= 2


def test_real_nuclei_overlap_their_labels(shared_data):
    folder = shared_data / "instruments" / "nuclei"
    true = read_image(folder / "labels.tif")
    # The first label holds two nuclei, and the last is cut by the border.
    alike = Analysis(folder / "hoechst.tif", objects="bright", objects_joined=True, objects_at_border=True)
    assert overlaps(true, labels_of(alike)).min() > 0.85
    usual = labels_of(Analysis(folder / "hoechst.tif", objects="bright"))
    assert count(usual) == 6 and overlaps(true, usual)[1:5].min() > 0.85


def test_each_part_of_the_rule():
    y, x = np.mgrid[:80, :120]
    discs = [(30, 30, 10), (30, 47, 10), (60, 90, 10), (0, 90, 10), (60, 20, 2)]
    image = 10 + 90 * np.any([np.hypot(y - row, x - column) <= radius for row, column, radius in discs], axis=0)
    rules = [Rule(), Rule(joined=True), Rule(at_border=True), Rule(smallest=1), Rule(level=100), Rule(level=101)]
    assert [count(find_objects(image, rule)) for rule in rules] == [3, 2, 4, 4, 3, 0]
    assert np.array_equal(find_objects(image, Rule(at_border=True, smallest=0)) > 0, image == 100)


@pytest.mark.parametrize("as_lit", [False, True])
def test_an_empty_field_has_no_objects(as_lit):
    noise = np.random.default_rng(0).normal(100, 5, (200, 200))
    for image in (noise, np.ones((40, 40)), np.full((40, 40), np.nan), noise[:1], noise[:2, :2]):
        assert not find_objects(image, Rule(as_lit=as_lit)).any()


def test_only_objects_on_a_plain_ground_are_offered():
    image = drawn_nuclei(5)[0].astype(float)
    assert [objects_on_plain_ground(one) for one in (image, -image)] == ["bright", "dark"]
    photographs = [path for path in example_paths() if path.stem != "coins"]
    assert not any(objects_on_plain_ground(read_image(path)) for path in photographs)


@pytest.mark.parametrize("channel", ["ch2", "CH2", 2])
def test_objects_come_from_the_file_of_the_other_channel(plate, channel):
    entries = Analysis(plate, objects="bright", objects_channel=channel).study.entries
    for well in ("A1", "A10"):
        alone = Analysis(plate / f"{well}-ch2.tif", objects="bright").study.samples
        measured = [one.sample.region.geometry for one in entries if one.image.name == f"{well}-ch1.tif"]
        assert measured == [one.region.geometry for one in alone] and len(measured) == 10
        [guide] = [one for one in entries if one.image.name == f"{well}-ch2.tif"]
        assert guide.sample.region.problem == f"its objects are measured in {well}-ch1.tif"


def test_a_grey_file_does_not_stand_in_for_a_missing_channel(plate):
    [sample] = Analysis(plate / "A1-ch1.tif", objects="bright", objects_channel="2").study.samples
    assert "no channel 2" in sample.region.problem


def test_objects_are_found_in_one_colour_and_measured_in_another(tmp_path):
    image, true = drawn_nuclei(3)
    tifffile.imwrite(tmp_path / "a.tif", np.dstack([image.T, image.T, image]), photometric="rgb")
    analysis = Analysis(tmp_path / "a.tif", objects="bright", objects_channel="blue", channel="red")
    assert overlaps(true, labels_of(analysis)).min() > 0.7


def test_corrections_outlast_a_change_of_rule_and_a_copy(plate, tmp_path):
    document = found(Document(tuple(open_paths([plate / "A1-ch2.tif"]))), objects="bright")
    image, drawn = document.entries[0].image, Region.rectangle(0, 0, 12, 12)
    wrong = document.entries[-1].sample.region.bounds
    document = with_region_added(replace(document, unticked=frozenset({9})), drawn, image, [image])
    document = found(document, objects_joined=True)
    assert [one.sample.region.bounds for one in document.entries if one not in document.ticked] == [wrong]
    assert len(document.entries) == 10 and document.entries[-1].sample.region == drawn and not searches_due(document)

    analysis = Analysis(plate / "A1-ch2.tif")
    analysis._take(document)
    analysis.save(plate / "cells.scaleinv")
    assert Analysis(plate / "cells.scaleinv").study.entries == document.ticked
    copy = shutil.copytree(plate, tmp_path / "copy")
    os.utime(copy / "A1-ch2.tif", (1, 1))
    copied = Analysis(copy / "cells.scaleinv").study.entries
    assert [(one.labels, one.sample.cut) for one in copied] == [(one.labels, one.sample.cut) for one in document.ticked]
    assert [one.sample.region for one in Analysis(copy / "cells.scaleinv", objects=None).study.entries] == [drawn]


def test_a_replaced_file_has_its_objects_found_again(plate):
    analysis = Analysis(plate / "A1-ch2.tif", objects="bright")
    tifffile.imwrite(plate / "A1-ch2.tif", drawn_nuclei(2)[0])
    with pytest.warns(UserWarning, match="changed"):
        assert len(analysis.table()) == 4


def test_the_copied_command_gives_the_rule(plate):
    document = found(Document(tuple(open_paths([plate]))), objects="bright", objects_channel="ch2")
    assert as_command(document, "images", False).endswith("--objects=bright --objects-channel=ch2")


def test_a_rule_that_would_be_ignored_is_refused(plate):
    with pytest.raises(ScaleinvError, match="needs objects"):
        Analysis(plate, objects_channel="ch2")
    with pytest.raises(ScaleinvError, match="cannot be combined"):
        Analysis(plate, objects="bright", mask=plate / "A1-ch2.tif")
