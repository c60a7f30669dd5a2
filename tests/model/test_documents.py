"""Edits reach every part of a document that they concern."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from scaleinv import Analysis
from scaleinv.export.snippets import as_command
from scaleinv.model.document import Document
from scaleinv.model.locating import locate
from scaleinv.model.opening import open_paths
from scaleinv.model.project import Project, load_project, save_project


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "images").mkdir()
    for seed, name in enumerate("ab"):
        Image.fromarray(np.random.default_rng(seed).integers(0, 255, (64, 64), np.uint8)).save(folder / f"{name}.png")
    return folder


def test_located_images_are_found_in_the_pins_too(folder, tmp_path):
    save_project(tmp_path / "p.scaleinv", Project(Document(tuple(open_paths([folder]))).with_pin()))
    moved = folder.rename(tmp_path / "moved")
    document = load_project(tmp_path / "p.scaleinv", {}).document
    found = locate(document.entries, str(moved))
    [pin] = document.with_samples(lambda sample: found.get(sample, sample)).pins
    assert [entry.image.path for entry in pin.entries] == [str(moved / "a.png"), str(moved / "b.png")]


def test_a_design_needs_no_rows_for_label_images_among_the_images(folder, tmp_path):
    for name in "ab":
        Image.fromarray(np.pad(np.ones((44, 44), np.uint8), 10)).save(folder / f"{name}_mask.png")
    (tmp_path / "design.csv").write_text("file,group\na.png,x\nb.png,y\n")
    entries = Analysis(folder, regions=folder, design=tmp_path / "design.csv").study.entries
    assert [entry.labels.group for entry in entries] == ["x", "y"]


def test_the_selection_stays_when_a_design_leaves_the_list(folder, tmp_path):
    (design := folder / "0.csv").write_text("file,group\na.png,x\nb.png,y\n")
    document = Document(tuple(open_paths([design, folder / "a.png", folder / "b.png"])))
    save_project(tmp_path / "p.scaleinv", Project(replace(document, selected=2)))
    assert Analysis(tmp_path / "p.scaleinv", design=design).study.selected.name == "b.png"


def test_a_copied_command_does_not_put_an_idle_threshold_to_use(folder):
    document = Document(tuple(open_paths([folder]))).with_settings(threshold=0.3, count="automatic")
    assert "--count=automatic" in as_command(document, "mass")


@pytest.mark.parametrize("label", ["slice", "frame"])
def test_a_label_may_be_named_as_a_stacks_axis(folder, tmp_path, label):
    (tmp_path / "design.csv").write_text(f"file,{label}\na.png,3\nb.png,5\n")
    [curve] = Analysis(folder, design=tmp_path / "design.csv").figure("series").panes[0].curves
    assert curve.x.tolist() == [3, 5]
