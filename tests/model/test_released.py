"""Projects that released versions wrote open whole, and a reopened project knows all that its files say."""

import json
from dataclasses import asdict

import numpy as np
import pytest

import plain
import scaleinv
from scaleinv import features
from scaleinv.export.composing import draft
from scaleinv.export.restyling import named_curves
from scaleinv.model.document import Document
from scaleinv.model.opening import open_paths
from scaleinv.model.project import PROJECT_FORMAT, Project, load_project, save_project

RELEASED = ["format-1/study", "format-2/groups", "format-2/regions"]


def opened(path):
    return load_project(path, features.control_types()).document


@pytest.fixture
def released(shared_data):
    return shared_data.parent / "released"


def test_no_released_project_is_passed_over(released):
    assert sorted(released.rglob("*.scaleinv")) == [released / f"{name}.scaleinv" for name in RELEASED]


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_project_opens_whole(released, name, tmp_path):
    path = released / f"{name}.scaleinv"
    stored, document = json.loads(path.read_text("utf-8")), opened(path)
    for part, found in zip([stored, *stored.get("pins", [])], [document, *document.pins], strict=True):
        assert json.loads(json.dumps(asdict(found.settings))).items() >= part["settings"].items()
        for row, entry in zip(part["images"], found.entries, strict=True):
            labels = {name: row.get(name, "") for name in ("group", "subject", "region")} | dict(row.get("others", ()))
            region = entry.sample.region
            assert entry.labels.as_dict() == labels and not entry.image.problem and not (region and region.problem)
            assert bool(region) == ("corners" in row or "mask" in row)
    assert document.unticked == {place for place, row in enumerate(stored["images"]) if not row["ticked"]}
    assert (document.saved_wavelet is None) == (stored["wavelet"] is None)
    assert [len(one.panes) for one in document.compositions] == [len(one["panes"]) for one in stored.get("figures", [])]
    save_project(tmp_path / "again.scaleinv", Project(document))
    assert opened(tmp_path / "again.scaleinv").same_work(document)


@pytest.mark.parametrize("name", RELEASED[1:])
def test_a_released_figure_is_drawn_with_its_styles_and_pins(released, name):
    document = opened(released / f"{name}.scaleinv")
    [composition] = document.compositions
    made = draft(document, composition)
    assert not made.problems
    for pane in composition.panes:
        if wanted := {style.curve for style in pane.curves} | {f"pin {number}" for number in pane.source.overlaid}:
            assert wanted <= named_curves(made.sources[pane.source][pane.part], pane.source).keys()


def test_format_2_keeps_the_legend_of_a_pin(tmp_path):
    images = plain.save(tmp_path / "set", [plain.brownian((64, 64), 0.5, np.random.default_rng(0))])
    analysis, path = scaleinv.Analysis(images), tmp_path / "p.scaleinv"
    analysis.pin(scaleinv.Analysis(images, seed=1))
    analysis.compose("Figure", [analysis.pane("hurst", "Local slope", legends={"pin 1: seed 1": "Before"})])
    analysis.save(path)
    content = json.loads(path.read_text())
    assert content["format"] == PROJECT_FORMAT == 3
    # Format 2 named it by its place, which is not its number once an earlier pin has gone.
    [pane] = content["figures"][0]["panes"]
    assert [(one["curve"], one["label"]) for one in pane["curves"]] == [("pin 1", "Before")]
    content["format"], content["pins"][0]["number"], pane["source"]["overlaid"] = 2, 5, [5]
    pane["curves"] = [{"curve": "pin 1: seed 9", "label": "Stale"}, {"curve": "pin 1: seed 1", "label": "Before"}]
    path.write_text(json.dumps(content))
    document = opened(path).with_settings(seed=1)
    assert draft(document, document.compositions[0]).figure.panes[0].curves[-1].label == "Before"


@pytest.mark.parametrize("folder", ["scans", "metadata"])
def test_a_reopened_project_has_the_facts_of_its_headers(shared_data, folder, tmp_path):
    entries = tuple(entry for entry in open_paths([shared_data.resolve() / folder]) if not entry.image.problem)
    save_project(tmp_path / "p.scaleinv", Project(Document(entries).with_pin()))
    document = opened(tmp_path / "p.scaleinv")
    assert entries and document.entries == entries == document.pins[0].entries
