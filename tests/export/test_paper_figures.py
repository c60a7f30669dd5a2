import csv

import numpy as np
import pytest

import plain
import scaleinv
from scaleinv.export.restyling import restyled
from scaleinv.figures.description import Axis, Curve, Plot
from scaleinv.figures.polar import polar_plot
from scaleinv.maths.resampling import Estimate
from scaleinv.model.composition import ComposedPane, CurveStyle, Source


@pytest.fixture
def folder(tmp_path):
    rng = np.random.default_rng(3)
    plain.save(tmp_path / "set", [plain.brownian((128, 128), 0.5, rng) for _ in range(4)])
    return tmp_path / "set"


@pytest.fixture
def haar(folder):
    return scaleinv.Analysis(folder, wavelet="haar")


def numbers(analysis, name, path):
    analysis.export_composition(name, path / "numbers.csv")
    return list(csv.DictReader((path / "numbers.csv").read_text("utf-8-sig").splitlines()))


def test_figure_2_marks_the_cuts_that_it_plots(folder):
    picture, plot, *_ = scaleinv.Analysis(folder).draw_composition("fig2").axes
    psi = picture.images[0].get_array()
    column, row = int(picture.lines[1].get_xdata()[0]), int(picture.lines[3].get_ydata()[0])
    assert column == row == len(psi) // 4
    assert np.allclose(plot.lines[0].get_ydata(), psi[:, column]) and np.allclose(plot.lines[1].get_ydata(), psi[row])
    assert not any(line.get_marker() for line in plot.lines)


def test_figure_3_holds_the_responses_of_plain_edge_detectors(haar, tmp_path):
    rows = numbers(haar, "fig3", tmp_path)
    light = haar.draw_composition("fig3").axes[1].images[0].get_array()

    def edge(top, left, side):
        block = light[top : top + side, left : left + side]
        return (block[: side // 2].mean() - block[side // 2 :].mean()) / 2

    # The middle of the image, at the finest level.
    alphas = np.array([edge(64, 64, 2), edge(64, 66, 2), edge(66, 64, 2), edge(66, 66, 2), edge(64, 64, 4)])
    assert [float(row["α"]) for row in rows] == pytest.approx(alphas, rel=1e-3)
    assert [float(row["ln|η|"]) for row in rows[:4]] == pytest.approx(np.log(abs(alphas[:4] / alphas[4])), abs=1e-3)


def test_figure_4_gives_an_edge_its_square_wave_along_the_normal(haar, tmp_path):
    rows = [row for row in numbers(haar, "fig4", tmp_path) if "normal" in row["series"]][:4]
    assert [float(row["x"]) for row in rows] == [1, 3, 5, 7]
    assert [float(row["y"]) for row in rows] == pytest.approx(2 / np.pi / np.array([1, 3, 5, 7]), rel=0.01)


def test_table_1_has_both_sums(haar, tmp_path):
    rows = numbers(haar, "table1", tmp_path)
    assert [row["Sum"].split(",")[0] for row in rows] == ["signed"] * 3 + ["absolute"] * 3
    assert [float(rows[k]["j = 0"]) for k in (0, 1, 3, 4)] == pytest.approx([1, 0, 1, 0], abs=1e-6)


def test_a_hidden_curve_takes_its_fitted_line_with_it():
    x = np.arange(3.0)
    curves = [Curve(x, x, "a", 0), Curve(x, x, series=0), Curve(x, x, "b", 1), Curve(x, x, series=1)]
    edits = ComposedPane(Source("tau"), "", curves=(CurveStyle("a", hidden=True),))
    assert [one.series for one in restyled(Plot("", Axis("x"), Axis("y"), curves), edits).curves] == [1, 1]


def test_a_polar_scale_runs_once_from_the_centre_outwards():
    values = np.array([-0.3, 0.1, 0.4, 0.1])
    plot = polar_plot("Roughness", "H", np.array([0, 45, 90, 135]), Estimate(values, 0.01 + 0 * values, 10))
    rim = np.nanmax(plot.curves[0].x)
    assert plot.labels[-1].text == "centre −0.5, rim 0.5"
    radii = np.hypot(plot.curves[1].x, plot.curves[1].y)[:4]
    assert not plot.framed and np.interp(radii, (0, rim), (-0.5, 0.5)) == pytest.approx(values)


def test_the_list_of_images_is_printed_only_when_asked_for(folder):
    analysis = scaleinv.Analysis(folder)
    analysis.compose("List", [analysis.pane("images", 0), analysis.pane("images", 1)])
    assert "Image" not in [text.get_text() for text in analysis.matplotlib("images").texts]
    assert "Image" in [text.get_text() for text in analysis.draw_composition("List").texts]
