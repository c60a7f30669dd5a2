import base64
import io
import re
import warnings

import numpy as np
import pytest
from matplotlib.colors import to_hex
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar
from PIL import Image

import plain
import scaleinv
from scaleinv import ScaleinvError
from scaleinv.export.latex_text import latex
from scaleinv.export.presets import PRESETS
from scaleinv.features.reconstruction.panel import grid_levels
from scaleinv.figures import fonts
from scaleinv.figures.description import Axis, Curve, Figure, Picture, Plot, Ruler, Table, tick_texts
from scaleinv.figures.page import Page
from scaleinv.figures.printing.canvas import canvas_of


@pytest.fixture
def folder(tmp_path):
    rng = np.random.default_rng(2)
    for group, hurst in (("rough", 0.3), ("smooth", 0.7)):
        (tmp_path / "set").mkdir(exist_ok=True)
        plain.save(tmp_path / "set" / group, [plain.brownian((128, 128), hurst, rng) for _ in range(4)])
    return tmp_path / "set"


@pytest.fixture
def analysis(folder):
    return scaleinv.Analysis(folder)


def pictures(canvas):
    return [axes for axes in canvas.axes if axes.images]


def colour_bars(canvas):
    return [axes for axes in canvas.axes if hasattr(axes, "_colorbar")]


@pytest.mark.parametrize("width", [85, 180])
@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_fits_its_page(analysis, name, width):
    canvas = analysis.draw_composition(name, width_mm=width)
    with canvas.styled():
        ink, size = canvas.get_tightbbox(), canvas.get_size_inches()
    assert size[0] * 25.4 == pytest.approx(width, abs=0.1) and (ink.p0 > -0.01).all() and (ink.p1 < size + 0.01).all()


def test_figure_5_has_the_papers_levels_the_original_and_one_bar(analysis):
    assert grid_levels(8) == [0, 2, 6, 8]
    canvas = analysis.draw_composition("fig5")
    shown = [axes.images[0].get_array() for axes in pictures(canvas)]
    assert len(shown) == 16 and len(colour_bars(canvas)) == 1
    assert np.corrcoef(shown[3].ravel(), analysis.study.samples[0].image.luminance().ravel())[0, 1] > 0.9999
    second = scaleinv.Analysis(analysis.inputs, orientations=2).reconstruct(level=2, method="projection")
    assert np.corrcoef(shown[5].ravel(), second.ravel())[0, 1] > 0.9999


@pytest.mark.parametrize("key", ["map", "projection", "coefficients"])
def test_no_cursor_is_printed(analysis, key):
    assert not any(axes.lines for axes in pictures(analysis.matplotlib(key)))


def test_edits_reach_the_page_and_come_back_from_the_project(analysis, folder, tmp_path):
    analysis.pin(scaleinv.Analysis(folder / "rough"))
    panes = [
        analysis.pane("tau", x_label="q", x_limits=(0, 4), colours={"measured": "#aa3377"}),
        analysis.pane("tau", pin=1, x_label="q"),
        analysis.pane("reconstruction", "Rebuilt", level=2, colour_map="magma", bar_limits=(-1, 1)),
    ]
    analysis.compose("Mine", panes, share_axes=True, font="DejaVu Serif")
    first, second, third, *_ = analysis.draw_composition("Mine").axes
    assert to_hex(first.lines[0].get_color()) == "#aa3377" and first.get_xlabel() == "q"
    assert first.get_ylim() == second.get_ylim() and not second.get_ylabel()
    assert second.lines[0].get_ydata() == pytest.approx(scaleinv.Analysis(folder / "rough").exponents().tau.value)
    assert third.images[0].get_clim() == (-1, 1)
    analysis.export_composition("Mine", tmp_path / "first.svg")
    analysis.save(tmp_path / "study.scaleinv")
    scaleinv.Analysis(tmp_path / "study.scaleinv").export_composition("Mine", tmp_path / "second.svg")
    assert (tmp_path / "first.svg").read_bytes() == (tmp_path / "second.svg").read_bytes()


def test_a_script_hides_a_curve(analysis):
    analysis.compose("Mine", [analysis.pane("tau"), analysis.pane("tau", hidden="measured")])
    legends = analysis.draw_composition("Mine").legends
    whole, fewer = ({text.get_text() for text in legend.get_texts()} for legend in legends)
    assert whole - fewer == {"measured"}
    with pytest.raises(ScaleinvError, match="curve"):
        analysis.pane("tau", hidden=["measurd"])


def log_plots(low, high):
    ends = np.array([low, high])
    plot = Plot("", Axis("f", log=True, limits=(low, high)), Axis("S", log=True), [Curve(ends, ends**-2.0)])
    return Figure([plot, plot], "", columns=2)


@pytest.mark.parametrize(("low", "high"), [(0.02, 0.55), (0.011, 0.9), (3, 80), (2.2, 9), (0.004, 0.5)])
def test_a_narrow_logarithmic_axis_has_two_ticks_or_more(low, high):
    assert min(len(axes.get_xticks()) for axes in canvas_of(log_plots(low, high), Page(85)).axes) >= 2


def test_columns_too_narrow_for_their_plots_are_refused():
    with pytest.raises(ScaleinvError, match="wider figure"):
        canvas_of(log_plots(1, 100), Page(50, font_size=12))


def test_a_wide_table_keeps_long_names_whole():
    name = "multifractal_hurst=0.3_c2=-0.04_seed=0000.png"
    table = Table("", ["Image", *(f"measure {k}" for k in range(16))], [[name, *[0.5] * 16]] * 8)
    canvas = canvas_of(Figure([table], ""), Page(180))
    assert {text.get_text() for text in canvas.texts if "fractal" in text.get_text()} == {name}


def test_a_pane_that_cannot_be_drawn_is_named_and_nothing_is_saved(analysis, tmp_path):
    analysis.compose("Mine", [analysis.pane("tau"), analysis.pane("reconstruction", 1, level=6)])
    analysis.save(tmp_path / "study.scaleinv")
    with pytest.raises(ScaleinvError, match=r"pane \(b\) Reconstruction"):
        scaleinv.Analysis(tmp_path / "study.scaleinv", size=32).export_composition("Mine", tmp_path / "a.pdf")
    assert not (tmp_path / "a.pdf").exists()


@pytest.mark.parametrize(("size", "unit", "words", "pixels"), [(0.5, "µm", "10 µm", 20), (2.0, "cm", "50 cm", 25)])
def test_a_scale_bar_is_as_long_as_it_says(folder, size, unit, words, pixels):
    [axes] = pictures(scaleinv.Analysis(folder, pixel_size=size, unit=unit).matplotlib("region"))
    [bar] = [one for one in axes.artists if isinstance(one, AnchoredSizeBar)]
    assert bar.txt_label.get_text() == words
    assert bar.size_bar.get_children()[0].get_width() == pytest.approx(pixels)


def test_oblong_pixels_are_printed_in_their_true_proportions():
    picture = Picture("", np.eye(50, 200), (0, 1), "height", ruler=Ruler(1, 2, "mm"))
    box = pictures(canvas_of(Figure([picture]), Page()))[0].get_window_extent()
    assert box.height / box.width == pytest.approx(0.5)


def test_an_axis_has_one_number_style():
    assert tick_texts([1e-4, 1e-3, 1e-2], aligned=False) == ["10⁻⁴", "10⁻³", "10⁻²"]
    assert tick_texts([-0.5, 0, 0.25]) == ["−0.50", "0.00", "0.25"]


def test_letters_come_from_any_font_that_has_them_or_the_user_is_told(monkeypatch):
    def draw(title):
        return canvas_of(Figure([Plot(title, Axis("x"), Axis("y"), [])]), Page())

    with warnings.catch_warnings(action="error"):
        assert len(draw("\N{MATHEMATICAL BOLD FRAKTUR SMALL A}").families) > 1  # matplotlib's STIX has it
    monkeypatch.setattr(fonts, "installed_fonts", lambda: [fonts.FONT])
    with pytest.warns(fonts.MissingLetters, match="森"):
        draw("森林")


def test_latex_prints_names_as_text_and_numbers_as_shown(analysis, tmp_path):
    assert latex(r"a_b & 5% \input{x}") == r"a\_b \& 5\% \textbackslash{}input\{x\}"
    assert latex("τ₂ −1") == r"$\tau{}_{2}$ $-$1"
    analysis.export("estimates", tmp_path / "table.tex")
    row = next(line for line in (tmp_path / "table.tex").read_text("utf-8").splitlines() if line.startswith("H &"))
    assert float(row.split("&")[1]) == pytest.approx(analysis.hurst().value, abs=0.0005)


def test_a_report_on_groups_opens_with_their_difference_and_leaves_out_the_paper(analysis, tmp_path):
    def written(sections=None):
        analysis.report(tmp_path / "report.html", sections)
        page = (tmp_path / "report.html").read_text("utf-8")
        return page, re.findall(r'<h2 id="(\w+)"', page)

    page, keys = written()
    assert keys[0] == "group_tests" and "hurst" in keys and "claims" not in keys
    assert analysis.figure("group_tests").answer[:30] in page.split('id="findings"')[1].split("</section>")[0]
    assert written("images,tau")[1] == ["images", "tau", "methods"]
    with pytest.raises(ScaleinvError, match="unknown section"):
        written(["nothing"])


def test_a_map_is_as_opaque_in_a_vector_file_as_was_asked(analysis, tmp_path):
    analysis.export("map", tmp_path / "map.svg", opacity=0.6)
    layers = re.findall(r'image/png;base64,([^"]*)"', (tmp_path / "map.svg").read_text("utf-8"))
    alphas = [np.asarray(Image.open(io.BytesIO(base64.b64decode(one))))[..., 3].max() for one in layers]
    assert alphas[:2] == pytest.approx([255, 0.6 * 255], abs=1)


@pytest.mark.parametrize("name", PRESETS)
def test_no_preset_is_drawn_from_no_images(tmp_path, name):
    (tmp_path / "broken.png").write_bytes(b"no picture")
    with pytest.raises(ScaleinvError, match=r"broken\.png"):
        scaleinv.Analysis(tmp_path / "broken.png").draw_composition(name)


def test_typed_limits_hold_among_shared_axes(analysis):
    analysis.compose("Mine", [analysis.pane("tau"), analysis.pane("tau", y_limits=(0, 0.5))], share_axes=True)
    first, second = analysis.draw_composition("Mine").axes
    assert second.get_ylim() == (0, 0.5) != first.get_ylim() and second.get_ylabel()
