import base64
import csv
import html
import io
import json
import re
from xml.etree import ElementTree

import matplotlib.figure
import numpy as np
import pytest
import scipy.io
import tifffile
from fontTools.ttLib import TTFont
from PIL import Image

import scaleinv
from scaleinv import ScaleinvError, features
from scaleinv.cli import main
from scaleinv.export.panel_files import arrays_of
from scaleinv.figures.description import Axis, Curve, Figure, Plot
from scaleinv.figures.page import Page
from scaleinv.figures.printing.render import render

FORMATS = (".pdf", ".svg", ".png", ".tif")
ODD_NAMES = ("=1+1.png", "a$b_c$.png", "<b>x.png", "_under.png")


def write_scene(path, seed, side=128):
    values = scaleinv.synthetic("brownian", side=side, seed=seed)[0].luminance()
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.interp(values, (values.min(), values.max()), (1, 255)).astype(np.uint8)).save(path)


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    """Each odd name is both a group and a file in it. Smaller images would be too few squares for the contest."""
    folder = tmp_path_factory.mktemp("odd")
    for seed, name in enumerate(ODD_NAMES):
        write_scene(folder / name / name, seed, 256)
        write_scene(folder / name / "plain.png", 10 + seed, 256)
    with (folder / "design.csv").open("w", encoding="utf-8", newline="") as stream:
        paths = sorted(folder.glob("*/*"))
        csv.writer(stream).writerows([("file", "dose"), *((path, k % 3) for k, path in enumerate(paths))])
    return scaleinv.Analysis(folder, size=128, seed=7, design=folder / "design.csv")


@pytest.fixture
def canvases(monkeypatch):
    """Every matplotlib figure that is saved. None may reach past its edges."""
    saved, savefig = [], matplotlib.figure.Figure.savefig

    def checked(canvas, *arguments, **options):
        ink, size = canvas.get_tightbbox(), canvas.get_size_inches()
        assert (ink.p0 > -0.01).all() and (ink.p1 < size + 0.01).all()
        saved.append(canvas)
        savefig(canvas, *arguments, **options)

    monkeypatch.setattr(matplotlib.figure.Figure, "savefig", checked)
    return saved


def width_mm(path):
    if path.suffix in (".png", ".tif"):
        with Image.open(path) as image:
            return 25.4 * image.width / float(image.info["dpi"][0])
    pattern = rb"/MediaBox \[ 0 0 ([\d.]+)" if path.suffix == ".pdf" else rb'<svg [^>]*width="([\d.]+)pt"'
    return float(re.search(pattern, path.read_bytes())[1]) * 25.4 / 72


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def texts_of(svg):
    return [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


FOR_GREY_IMAGES = [key for key in features.panels() if key not in ("surface", "colour")]


@pytest.mark.parametrize(("place", "key"), list(enumerate(FOR_GREY_IMAGES)))
def test_every_view_fits_its_page_and_has_numbers(analysis, canvases, tmp_path, place, key):
    path, width = tmp_path / f"figure{FORMATS[place % 4]}", (85, 180, 120)[place % 3]
    analysis.export(key, path, width_mm=width, dpi=100, caption=True)
    assert width_mm(path) == pytest.approx(width, abs=0.13)
    analysis.export(key, tmp_path / "numbers.csv")
    assert len(rows_of(tmp_path / "numbers.csv")) > 1
    if arrays := arrays_of(analysis.figure(key)):
        analysis.export(key, tmp_path / "all.mat")
        saved = scipy.io.loadmat(tmp_path / "all.mat")
        for name, values in arrays.items():
            np.testing.assert_array_equal(saved[name], np.atleast_2d(values))


@pytest.mark.parametrize("key", ["wavelet", "group_tests"])
def test_a_large_font_still_fits_one_column(analysis, canvases, tmp_path, key):
    analysis.export(key, tmp_path / "large.png", width_mm=85, font_size=16, dpi=50)


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_figure_has_its_exact_width_and_is_the_same_twice(analysis, tmp_path, suffix):
    first, second = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
    for path in (first, second):
        analysis.export("groups", path, width_mm=3.5 * 25.4, dpi=200)
    assert width_mm(first) == pytest.approx(88.9, abs=0.01)
    assert first.read_bytes() == second.read_bytes()


def test_vector_files_have_real_text_and_carry_their_font(analysis):
    figure = analysis.figure("groups")
    pdf, svg = (render(figure, suffix, Page()) for suffix in (".pdf", ".svg"))
    assert b"/FontFile2" in pdf and b"/ToUnicode" in pdf and b"/Type3" not in pdf
    assert figure.panes[0].y.label in texts_of(svg)
    font = TTFont(io.BytesIO(base64.b64decode(re.search(rb"font/ttf;base64,([^)]*)", svg)[1])))
    assert set(map(ord, "".join(texts_of(svg)))) <= font.getBestCmap().keys()


@pytest.mark.parametrize(
    ("name", "array", "read"),
    [
        (
            "a.pdf",
            None,
            lambda path: re.sub(rb"\\(.)", rb"\1", re.search(rb"/Subject \((.*?})\)", path.read_bytes())[1]),
        ),
        ("a.svg", None, lambda path: ElementTree.parse(path).find(".//{*}description").text),
        ("a.png", None, lambda path: Image.open(io.BytesIO(path.read_bytes())).info["Description"]),
        ("a.tif", None, tifffile.tiffcomment),
        ("a.tif", "projection", tifffile.tiffcomment),
        ("a.npy", "projection", lambda path: path.with_suffix(".npy.json").read_text()),
        ("a.npz", None, lambda path: str(np.load(io.BytesIO(path.read_bytes()))["made_with"])),
        ("a.mat", None, lambda path: scipy.io.loadmat(path)["made_with"][0]),
    ],
)
def test_each_format_records_how_it_was_made(analysis, tmp_path, name, array, read):
    analysis.export("projection", tmp_path / name, array=array, dpi=50, scale=8, image=1)
    record = json.loads(read(tmp_path / name))
    assert record["version"] and record["settings"]["seed"] == 7 and record["panel"] == "projection"
    assert record["shown"] == {"image": analysis.study.samples[1].name, "scale": 8, "orientation": 0}


def test_csv_holds_exactly_the_numbers_that_are_drawn(analysis, tmp_path):
    analysis.export("groups", tmp_path / "groups.csv")
    rows, curves = rows_of(tmp_path / "groups.csv"), analysis.figure("groups").panes[0].curves
    for name in ("x", "y", "low", "high"):
        assert [float(row[name]) for row in rows] == [value for curve in curves for value in getattr(curve, name)]
    assert json.loads(rows[0]["made with"])["settings"]["seed"] == 7


@pytest.mark.parametrize(
    ("suffix", "read"), [(".npy", np.load), (".tif", tifffile.imread), (".csv", lambda p: np.loadtxt(p, delimiter=","))]
)
def test_one_array_is_saved_in_its_own_units(analysis, tmp_path, suffix, read):
    analysis.export("wavelet", tmp_path / f"psi{suffix}", array="psi")
    np.testing.assert_allclose(read(tmp_path / f"psi{suffix}"), analysis.wavelet(), rtol=1e-6)


def test_odd_names_stay_text_in_tables_and_plots(analysis, tmp_path):
    for key in ("images", "groups", "group_tests"):
        analysis.export(key, tmp_path / "odd.csv")
        cells = [cell for row in rows_of(tmp_path / "odd.csv") for cell in (*row, *row.values())]
        assert not any(cell.startswith("=") for cell in cells)
        assert all(any(cell.removeprefix("'").startswith(name) for cell in cells) for name in ODD_NAMES)
    texts = texts_of(render(analysis.figure("groups"), ".svg", Page()))
    assert {f"{name} (2)" for name in ODD_NAMES} <= set(texts)


def test_the_report_stands_alone_and_keeps_odd_names_as_text(analysis, tmp_path):
    analysis.report(tmp_path / "report.html", "all")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert not re.search(r"<script|<link|<b>|url\(|@import|Not available", page)
    assert all(f">{html.escape(name)}<" in page for name in ODD_NAMES)
    assert all(words in page for words in ("Fig. 1", "Fig. 5", "Table 1", "8 images", "seed 7", "Turiel"))
    for picture in re.findall(r'base64,([^"]*)"', page):
        links = re.findall(r'href="([^"]*)', base64.b64decode(picture).decode())
        assert all(link.startswith(("data:", "#")) for link in links)


@pytest.mark.parametrize(("section", "learnt"), [("hurst", False), ("wavelet", True)])
def test_the_methods_speak_of_a_learnt_wavelet_only_if_the_report_uses_one(analysis, tmp_path, section, learnt):
    analysis.report(tmp_path / "report.html", section)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert ("was learnt from the mean window" in page) == learnt
    assert all(words in page for words in ("We analysed 8 images", "Wendt", "Westfall"))


def test_an_interval_on_a_log_axis_reaches_a_decade_each_way(canvases):
    x, y = np.array([1.0, 10.0]), np.array([100.0, 100.0])
    curve = Curve(x, y, style="joined", low=y / 10, high=y * 10)
    render(Figure([Plot("", Axis("x", log=True), Axis("y", log=True), [curve])]), ".png", Page(dpi=50))
    (axes,) = canvases[0].axes
    heights = axes.transData.transform(axes.collections[0].get_paths()[0].vertices)[:, 1]
    middle, above = axes.transData.transform([(1, 100), (1, 1000)])[:, 1]
    assert [middle - heights.min(), heights.max() - middle] == pytest.approx([above - middle] * 2)
    assert axes.get_ylim()[0] < 10 and axes.get_ylim()[1] > 1000


def test_no_export_overwrites_an_input(tmp_path):
    image, mask, grid = tmp_path / "scene.png", tmp_path / "mask.png", tmp_path / "grid.npy"
    write_scene(image, 0)
    Image.new("L", (128, 128), 255).save(mask)
    np.save(grid, scaleinv.read_image(image))
    (tmp_path / "link.png").symlink_to(image)
    (tmp_path / "link.html").symlink_to(image)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    analysis = scaleinv.Analysis([image, grid], mask=mask)
    for target in (image, mask, grid, tmp_path / "link.png"):
        with pytest.raises(ScaleinvError, match="one of the inputs"):
            analysis.export("region", target, dpi=50)
    with pytest.raises(ScaleinvError, match="one of the inputs"):
        analysis.report(tmp_path / "link.html")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_exports_left_among_the_images_are_passed_over(tmp_path):
    write_scene(tmp_path / "scene.png", 0)
    for name in ("tau.csv", "tau.png", "tau.tif", "tau.pdf"):
        assert main(["export", "groups", str(tmp_path), "--out", str(tmp_path / name), "--dpi", "100"]) == 0
    images = scaleinv.Analysis(tmp_path).results("tau")["images"]
    assert [image["path"] for image in images] == [str(tmp_path / "scene.png")]
