import shutil

import imageio.v3 as imageio
import numpy as np
import pytest
import tifffile
from matplotlib.path import Path
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image as Pillow
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi, roiwrite
from scipy import ndimage
from skimage import data

import plain
from scaleinv import Analysis, io
from scaleinv.compute.passes import skipped
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.multifractal import multifractal
from scaleinv.estimators.scaling.exponents import scaling
from scaleinv.maths.scene.regions import inside_rings, largest_square
from scaleinv.memory import MEMORY
from scaleinv.model.project import load_project
from scaleinv.model.region import Region
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.settings import Settings

SHAPE = (300, 340)
CORNERS = [(10.2, 20.1), (330.3, -15.2), (270.4, 150.3), (350.1, 290.2), (30.3, 280.4)]


def numbers(folder, image, region=None):
    [source] = plain.entries(folder, [image])
    study = Study([Entry(Sample(source.image, region))], Settings(size=64, orders=(-2, 4)))
    estimates = (scaling(study).tau, multifractal(study).scaling.tau, multifractal(study).cumulants)
    found = np.concatenate([[one.value, one.margin] for one in estimates], axis=1)
    assert np.isfinite(found).all()
    return found


def inside_by_matplotlib():
    y, x = np.indices(SHAPE) + 0.5
    return Path(CORNERS).contains_points(np.column_stack([x.ravel(), y.ravel()])).reshape(SHAPE)


def test_a_polygon_holds_the_pixels_whose_centres_are_inside():
    assert_array_equal(inside_rings([CORNERS], (0, 0, 340, 300)), inside_by_matplotlib())


@pytest.mark.parametrize(("rows", "side"), [(0, 0), (1, 1), (31, 16), (32, 32)])
def test_the_largest_square_in_a_strip(rows, side):
    assert largest_square(np.pad(np.ones((rows, 70), bool), 3)) == side


def test_a_polygon_a_mask_file_and_nan_all_ignore_junk_outside(tmp_path):
    rng, inside = np.random.default_rng(1), inside_by_matplotlib()
    image = plain.brownian(SHAPE, 0.5, rng)
    junk = np.where(inside, image, 1e9 * rng.standard_normal(SHAPE))
    imageio.imwrite(tmp_path / "mask.png", np.uint8(255) * inside)
    framed = np.where(inside, image, np.nan)
    for region, alone in (
        (Region.polygon(CORNERS), framed[:290, 10:]),
        (Region.mask(str(tmp_path / "mask.png")), framed),
    ):
        assert_allclose(numbers(tmp_path / "junk", junk, region), numbers(tmp_path / "nan", alone), atol=1e-6)


def test_a_rectangle_on_the_grid_is_a_crop(tmp_path):
    image = plain.brownian(SHAPE, 0.5, np.random.default_rng(2))
    cropped = numbers(tmp_path / "crop", image[32:288, 64:320])
    assert_allclose(numbers(tmp_path / "whole", image, Region.rectangle(320, 288, 64, 32)), cropped, atol=1e-4)


def test_masks_that_cannot_apply_are_refused(tmp_path):
    black, small = plain.save(tmp_path, [np.zeros(SHAPE), np.ones((20, 30))])
    with pytest.raises(ScaleinvError, match="all black"):
        Region.mask(str(black))
    with pytest.raises(ScaleinvError, match="its mask is 30×20"):
        numbers(tmp_path / "set", np.random.default_rng(3).random(SHAPE), Region.mask(str(small)))


BOXES = [(slice(10, 140), slice(5, 150)), (slice(150, 290), slice(20, 160)), (slice(30, 200), slice(180, 330))]


def surface(seed=0):
    return plain.brownian(SHAPE, 0.5, np.random.default_rng(seed)).astype(np.float32)


def labelled(values=(1, 2, 3), dtype=np.uint8):
    labels = np.zeros(SHAPE + np.shape(values)[1:], dtype)
    for box, value in zip(BOXES, values, strict=False):
        labels[box] = value
    return labels


def write(path, values, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, values, **options)
    return path


def rectangle(left, top, right, bottom, kind=ROI_TYPE.RECT, **more):
    return ImagejRoi(roitype=kind, left=left, top=top, right=right, bottom=bottom, **more)


def write_rois(path, *rois):
    path.parent.mkdir(parents=True, exist_ok=True)
    roiwrite(path, rois if path.suffix == ".zip" else rois[0], mode="w" if path.suffix == ".zip" else None)
    return path


def pixels(sample):
    """Which pixels of the whole image are measured."""
    field = Study([Entry(sample)], Settings(as_recorded=True)).preparation.field(sample)
    return np.isfinite(sample.framed(field.with_nan()))


def outcomes(analysis):
    """For each row, its region's name or why it is skipped."""
    reasons = skipped(analysis.study.batch)
    return [reasons.get(entry.sample, entry.labels.region) for entry in analysis.study.entries]


@pytest.fixture
def image(tmp_path):
    return write(tmp_path / "images" / "a.tif", surface())


def test_slivers_between_an_outline_and_its_box_are_not_filled(image):
    corners = [(10, 13), (200, 10), (203, 200), (13, 203)]
    y, x = np.indices(SHAPE) + 0.5
    expected = Path(corners).contains_points(np.column_stack([x.ravel(), y.ravel()])).reshape(SHAPE)
    assert_array_equal(pixels(Sample(Analysis(image).study.samples[0].image, Region.polygon(corners))), expected)


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ((1, 2, 3), np.uint8),
        ((7, 256, 65535), np.uint16),
        ((1, 2**24, 2**24 + 1), np.uint32),
        ((1, 2, 900), np.float32),
        (((0, 0, 1), (0, 76, 0), (255, 0, 0)), np.uint8),
    ],
)
def test_each_label_is_measured_as_its_own_crop_would_be(tmp_path, image, values, dtype):
    labels = write(tmp_path / "labels.tif", labelled(values, dtype))
    rows, crops = (
        one.results("per_image")["per_image"]
        for one in (Analysis(image, regions=labels), Analysis([surface()[box] for box in BOXES]))
    )
    # Regions of one file share an instrument term, which separate crops do not.
    own = ([[row["hurst_recorded"], row["c2"]] for row in found] for found in (rows, crops))
    assert_allclose(*own, atol=1e-6)
    assert [row["region"] for row in rows] == [str(v) if np.isscalar(v) else "#" + bytes(v).hex() for v in values]


@pytest.mark.parametrize(("ground", "order"), [(255, [0, 1, 2, 3]), (0, [2, 0, 1, 3])])
def test_a_palette_of_labels_whatever_its_ground(tmp_path, image, ground, order):
    picture, colours = Pillow.fromarray(np.uint8(order)[labelled()]), np.zeros((4, 3), np.uint8)
    colours[order] = [(ground,) * 3, (0, 0, 9), (0, 90, 0), (200, 0, 0)]
    picture.putpalette(colours.tobytes())
    picture.save(tmp_path / "labels.png")
    found = [pixels(one) for one in Analysis(image, regions=tmp_path / "labels.png").study.samples]
    assert_array_equal(found, [labelled() == value for value in (1, 2, 3)])


def test_an_image_is_read_once_and_its_regions_leave_it_unchanged(tmp_path, image, monkeypatch):
    readings, read = [], io.read_values
    monkeypatch.setattr(io, "read_values", lambda *given, **named: readings.append(given) or read(*given, **named))
    rois = write_rois(
        tmp_path / "a.zip", rectangle(0, 0, 200, 200, ROI_TYPE.OVAL, name="o"), rectangle(0, 0, 200, 200, name="r")
    )
    plain_fit = {"blur": 0, "scales": (4, 29)}
    oval, square = (row["hurst"] for row in Analysis(image, regions=rois, **plain_fit).table())
    assert len(readings) == 1
    assert square == pytest.approx(Analysis(surface()[:200, :200], **plain_fit).hurst().value, abs=5e-4) != oval
    MEMORY.clear()
    assert [row["hurst"] for row in Analysis(image, regions=rois, **plain_fit).table()] == [oval, square]


def test_imagej_shapes_hold_the_pixels_that_geometry_says(tmp_path, image):
    y, x = np.indices(SHAPE) + 0.5
    path = [0, 20, 20, 1, 220, 20, 1, 220, 220, 1, 20, 220, 4, 0, 80, 90, 1, 140, 90, 1, 140, 150, 1, 80, 150, 4]
    arch = [0, 50, 250, 2, 150, -50, 250, 250, 4]
    fine = {
        "options": ROI_OPTIONS.SUB_PIXEL_RESOLUTION,
        "version": 228,
        "xd": 10.6,
        "yd": 20.2,
        "widthd": 100.1,
        "heightd": 90.0,
    }
    traced = ImagejRoi.frompoints([(30, 30), (130, 30), (130, 80), (80, 80), (80, 130), (30, 130)])
    traced.roitype = ROI_TYPE.TRACED
    shapes = [
        (rectangle(-20, 10, 100, 90), (x < 100) & (abs(y - 50) < 40)),
        (rectangle(40, 20, 240, 140, ROI_TYPE.OVAL), np.hypot((x - 140) / 100, (y - 80) / 60) <= 1),
        (rectangle(10, 20, 111, 111, **fine), (x > 10.6) & (x < 110.7) & (y > 20.2) & (y < 110.2)),
        (traced, (np.minimum(x, y) > 30) & (np.maximum(x, y) < 130) & (np.minimum(x, y) < 80)),
        (
            ImagejRoi.frompoints([(10.25, 10.25), (200.5, 10.25), (10.25, 200.5)]),
            (x > 10) & (y > 10) & (x + y < 210.75),
        ),
        (
            rectangle(20, 20, 220, 220, shape_roi_size=len(path), multi_coordinates=np.float32(path)),
            (np.maximum(abs(x - 120), abs(y - 120)) < 100) & (np.maximum(abs(x - 110), abs(y - 120)) > 30),
        ),
    ]
    for roi, expected in shapes:
        [sample] = Analysis(image, regions=write_rois(tmp_path / "one.roi", roi)).study.samples
        assert_array_equal(pixels(sample), expected)
    curved = [
        (rectangle(50, 100, 250, 250, shape_roi_size=len(arch), multi_coordinates=np.float32(arch)), 200 * 150 * 2 / 3),
        (rectangle(0, 0, 200, 100, rounded_rect_arc_size=80), 200 * 100 - (4 - np.pi) * 40**2),
    ]
    for roi, area in curved:
        [sample] = Analysis(image, regions=write_rois(tmp_path / "one.roi", roi)).study.samples
        assert pixels(sample).sum() == pytest.approx(area, rel=0.01)


def test_lines_are_passed_over_and_regions_off_the_image_are_skipped(tmp_path, image):
    line = ImagejRoi(roitype=ROI_TYPE.LINE, x2=90, y2=90, name="line")
    rois = write_rois(
        tmp_path / "set.zip", line, rectangle(0, 0, 99, 99, name="in"), rectangle(400, 0, 499, 99, name="out")
    )
    assert outcomes(Analysis(image, regions=rois)) == ["in", "its region lies outside the image"]
    with pytest.raises(ScaleinvError, match="enclose no area"):
        Analysis(image, regions=write_rois(tmp_path / "line.roi", line))


def test_an_overlay_goes_to_the_pages_of_its_hyperstack(tmp_path):
    rois = [
        rectangle(0, 0, 64, 64, name="all"),
        rectangle(0, 0, 70, 70, name="z2 t1", c_position=2, z_position=2, t_position=1),
        rectangle(0, 0, 80, 80, name="t2", t_position=2),
        rectangle(0, 0, 90, 90, name="plane 8", position=8),
    ]
    stack = np.random.default_rng(1).random((2, 3, 2, 100, 100), np.float32)
    overlay = {"axes": "TZCYX", "Overlays": [roi.tobytes() for roi in rois]}
    path = write(tmp_path / "stack.tif", stack, imagej=True, metadata=overlay)
    for source in (path, tmp_path):
        found = {}
        for entry in Analysis(path, regions=source, channel="1").study.entries:
            [[t, z]] = np.argwhere((stack[:, :, 0] == entry.image.luminance("1")).all(axis=(2, 3)))
            found.setdefault(entry.labels.region, []).append((t + 1, z + 1))
        assert len(found.pop("all")) == 6
        assert found == {"z2 t1": [(1, 2)], "t2": [(2, 1), (2, 2), (2, 3)], "plane 8": [(2, 1)]}


def test_stacks_of_labels_and_of_rois_go_page_by_page(tmp_path):
    stack = write(tmp_path / "stack.tif", np.array([surface(k) for k in range(2)]))
    labels = write(tmp_path / "labels.tif", np.array([labelled((5,)), labelled((0, 6, 7))]))
    rows = Analysis(stack, regions=labels).study.entries
    assert [(row.image.page, row.labels.region) for row in rows] == [(0, "5"), (1, "6"), (1, "7")]
    assert_array_equal(pixels(rows[2].sample), labelled() == 3)
    for where in ({"position": 2}, {"z_position": 2}, {"c_position": 1, "z_position": 1, "t_position": 2}):
        rois = write_rois(tmp_path / "one.roi", rectangle(0, 0, 99, 99, name="r", **where))
        assert outcomes(Analysis(stack, regions=rois)) == ["one.roi marks no region in it", "r"]
    assert "2 pages of labels" in outcomes(Analysis(surface(), regions=labels))[0]


def test_a_folder_is_matched_by_name_and_its_label_files_are_not_measured(tmp_path):
    for name in ("a", "b", "c", "d", "e", "f", "g", "img1", "img10", "x/same", "y/same", "z/same"):
        write(tmp_path / f"{name}.tif", surface())
    for name in (
        "a.zip",
        "b_RoiSet.zip",
        "c.tif.zip",
        "d/RoiSet.zip",
        "g.roi",
        "g.zip",
        "img1.roi",
        "x/same.zip",
        "y/same.roi",
    ):
        write_rois(tmp_path / name, rectangle(0, 0, 99, 99, name=name.replace("/", " ")))
    write(tmp_path / "e_labels.tif", labelled((4,)))
    write(tmp_path / "f_labels.tif", labelled()[:200])
    analysis = Analysis(tmp_path, regions=tmp_path)
    unmatched = f"no file in {tmp_path.name} has regions under its name"
    found = outcomes(analysis)
    assert "g.roi" in (both := found.pop(6)) and "g.zip" in both
    assert found == [
        *("a.zip", "b_RoiSet.zip", "c.tif.zip", "d RoiSet.zip", "4", "it is 340×300, but its label image is 340×200"),
        *("img1.roi", unmatched, "x same.zip", "y same.roi", unmatched),
    ]


def test_a_folder_apart_never_gives_one_file_to_two_images(tmp_path):
    for name in ("x/a", "y/a", "x/b", "y/b"):
        write(tmp_path / "images" / f"{name}.tif", surface())
    write(tmp_path / "marks" / "x" / "a.tif", labelled((8,)))
    write(tmp_path / "marks" / "b.tif", labelled((9,)))
    several, none = "b.tif matches several images of this name", "no file in marks has regions under its name"
    assert outcomes(Analysis(tmp_path / "images", regions=tmp_path / "marks")) == ["8", several, none, several]
    assert outcomes(Analysis(tmp_path / "images/y/a.tif", regions=tmp_path / "marks")) == [none]


def test_what_is_not_a_file_of_regions_is_refused_with_the_cause(tmp_path, image):
    (tmp_path / "broken.zip").write_bytes(b"PK")
    wrong = {
        write(tmp_path / "camera.tif", data.camera()): "photograph",
        write(tmp_path / "colour.tif", data.astronaut()): "photograph",
        write(tmp_path / "black.tif", labelled(())): "marks no region",
        image: "not whole numbers",
        tmp_path / "broken.zip": "damaged",
        tmp_path / "absent.zip": "does not exist",
    }
    for path, cause in wrong.items():
        with pytest.raises(ScaleinvError, match=cause):
            Analysis(image, regions=path)


def test_a_mask_keeps_every_label_but_only_the_light_half_of_a_soft_edge(tmp_path):
    hard = labelled((255, 255, 255))
    soft = ndimage.gaussian_filter(hard, 3)
    for name, values, expected in (
        ("l.png", labelled((1, 2, 6)), hard > 0),
        ("s.png", soft, soft > 127),
        ("j.jpg", hard, hard > 0),
    ):
        imageio.imwrite(tmp_path / name, values)
        assert_array_equal(Region.mask(str(tmp_path / name)).inside(SHAPE), expected)


def test_a_region_is_rebuilt_in_the_frame_of_its_image(tmp_path, image):
    rois = write_rois(tmp_path / "a.roi", rectangle(40, 20, 168, 148))
    expected = np.full(SHAPE, np.nan)
    expected[20:148, 40:168] = surface()[20:148, 40:168]
    assert_allclose(Analysis(image, regions=rois, wavelet="haar").reconstruct(corner=True), expected, atol=1e-5)


def test_a_project_keeps_every_kind_of_region_and_notices_changed_labels(tmp_path, image):
    folder = image.parent
    write(folder / "b.tif", surface(1))
    write(folder / "c.tif", surface(2))
    write(folder / "b_labels.tif", labelled((1, 2)))
    path = [0, 0.1, 0.3, 1, 200, 0, 1, 0, 200, 4, 0, 20, 20, 1, 60, 20, 1, 20, 60, 4]
    holed = rectangle(0, 0, 200, 200, name="holed", shape_roi_size=len(path), multi_coordinates=np.float32(path))
    write_rois(folder / "a.zip", holed, rectangle(0, 0, 99, 150, ROI_TYPE.OVAL, name="oval"))
    analysis = Analysis(folder, regions=folder)
    analysis.save(folder / "study.scaleinv")
    assert load_project(folder / "study.scaleinv", {}).document.ticked == analysis.study.entries
    moved = shutil.move(folder, tmp_path / "moved")
    assert outcomes(Analysis(moved / "study.scaleinv"))[:4] == ["holed", "oval", "1", "2"]
    write(moved / "b_labels.tif", labelled((1, 0, 2)))
    assert outcomes(Analysis(moved / "study.scaleinv"))[2:4] == [
        "1",
        "its label image has changed since it was loaded; load it again",
    ]


def test_six_nuclei_are_alike_from_labels_and_from_imagej(shared_data):
    folder = shared_data / "instruments" / "nuclei"
    labels, rois = (
        Analysis(folder, regions=folder / name).results("per_image")["per_image"]
        for name in ("labels.tif", "RoiSet.zip")
    )
    assert [row["region"] for row in labels] == list("123456") and not any(row["left_out_share"] for row in labels)
    assert_allclose(
        [[row["hurst"], row["c2"]] for row in labels], [[row["hurst"], row["c2"]] for row in rois], atol=0.01
    )
