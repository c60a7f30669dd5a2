import nibabel
import numpy as np
import pydicom
import pytest
from numpy.testing import assert_allclose
from scipy.ndimage import gaussian_filter

from scaleinv import Analysis
from scaleinv.cli import main
from scaleinv.compute.units import unit_of
from scaleinv.errors import ScaleinvError
from scaleinv.features.rulers import ruler_of
from scaleinv.model.image import Image
from scaleinv.model.recordings import film_members, series_members


def surface(seed, hurst=0.5, side=128):
    f = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    f[0, 0] = np.inf
    values = np.fft.irfft2(np.fft.rfft2(np.random.default_rng(seed).normal(size=(side, side))) * f ** -(1 + hurst))
    return np.uint16(30000 + 5000 * values / values.std())


def dicom(path, samples, **fields):
    data = pydicom.Dataset()
    data.set_pixel_data(samples, "MONOCHROME2", 16)
    data.update({"SOPClassUID": pydicom.uid.MRImageStorage, **fields})
    data.save_as(path, enforce_file_format=True)
    return path


def nifti(path, frames, sizes, time_unit="sec"):
    volume = nibabel.Nifti1Image(np.stack(frames, -1)[:, :, None], np.eye(4))
    volume.header.set_zooms(sizes)
    volume.header.set_xyzt_units("unknown", time_unit)
    volume.to_filename(path)
    return path


def column(analysis, name):
    return [row[name] for row in analysis.table()]


def test_a_series_is_one_unit_in_order_of_position_and_is_saved_so(tmp_path):
    for number, place in enumerate([2, 0, 1, 5]):  # Sagittal, so that the last coordinate would mislead.
        where = {"ImagePositionPatient": [-place, 0, number], "ImageOrientationPatient": [0, 1, 0, 0, 0, -1]}
        dicom(tmp_path / f"{number}.dcm", surface(number), SeriesInstanceUID=f"1.2.{number // 3}", **where)
    Analysis(tmp_path).save(project := tmp_path / "a.scaleinv")
    for analysis in (Analysis(tmp_path), Analysis(project)):
        assert [sample.name for sample in analysis.study.samples] == ["1.dcm", "2.dcm", "0.dcm", "3.dcm"]
        assert column(analysis, "unit") == [0, 0, 0, 1] and column(analysis, "slice") == [0, 1, 2, None]
    assert column(Analysis(tmp_path, independent=True), "unit") == [0, 1, 2, 3]


def test_slices_in_files_give_what_they_give_in_one_file(tmp_path):
    slices = np.stack([gaussian_filter(surface(seed), 1, mode="wrap") for seed in range(3)])
    (folder := tmp_path / "series").mkdir()
    for number, samples in enumerate(slices):
        dicom(folder / f"{number}.dcm", samples, SeriesInstanceUID="1.2", InstanceNumber=number)
    series, stack = Analysis(folder), Analysis(dicom(tmp_path / "stack.dcm", slices))
    for name in ("hurst", "hurst_low", "spectral_exponent", "frame"):
        assert_allclose(column(series, name), column(stack, name))
    assert series.results("hurst")["hurst"] == stack.results("hurst")["hurst"]


def test_files_at_one_position_are_frames():
    images = [Image(str(k), series="a", place=k % 2, instance=-k) for k in range(4)]
    places = {path: tuple(member.places.values()) for path, member in series_members(images).items()}
    assert places == {"2": (0, 0), "0": (1, 0), "3": (0, 1), "1": (1, 1)}


def test_the_last_number_that_varies_is_the_frame():
    paths = ["a/w1_t01_c1.jp2", "a/w1_t10_c1.jp2", "a/w2_t01_c1.jp2", "b/w1_t2_c1.jp2", "b/w1_t3_c1.jp2", "a/dark7.jp2"]
    members = film_members(map(Image, paths))
    assert [member.places["frame"] for member in members.values()] == [1, 10, 1, 2, 3]
    films = [member.recording for member in members.values()]
    assert [films.index(film) for film in films] == [0, 0, 2, 3, 3]


def test_one_frame_of_each_film_is_not_a_film(tmp_path):
    for name in ("w1_t1", "w1_t2", "w2_t1", "w2_t2"):
        np.save(tmp_path / name, surface(0, side=32))
    study = Analysis(tmp_path, film=True).study
    part = study.part(study.entries[::2])
    assert len({unit_of(part.batch, sample) for sample in part.samples}) == 2


def test_numbered_files_as_a_film(tmp_path):
    (folder := tmp_path / "film").mkdir()
    for frame, hurst in {0: 0.2, 1: 0.5, 10: 0.8}.items():
        np.save(folder / f"t{frame}.npy", surface(frame, hurst))
    with pytest.raises(ScaleinvError, match="--film"):
        Analysis(folder).figure("series")
    Analysis(folder, film=True).save(tmp_path / "a.scaleinv")
    [curve] = (film := Analysis(tmp_path / "a.scaleinv")).figure("series").panes[0].curves
    assert curve.x.tolist() == [0, 1, 10] and curve.y == pytest.approx([0.2, 0.5, 0.8], abs=0.15)
    assert column(film, "unit") == [0, 0, 0] and column(Analysis(folder), "unit") == [0, 1, 2]
    assert main(["export", "images", str(folder), "--film", "--out", str(tmp_path / "table.csv")]) == 0
    assert "frame" in (tmp_path / "table.csv").read_text(encoding="utf-8-sig").splitlines()[0].split(",")


@pytest.mark.parametrize(("other", "times"), [(1020, [0, 1.01, 2.02]), (2000, [0, 1, 2, 4])])
def test_series_uses_the_frame_interval(tmp_path, other, times):
    nifti(tmp_path / "a.nii", [surface(seed) for seed in range(3)], (1, 1, 1, 1))
    nifti(tmp_path / "b.nii", [surface(seed) for seed in range(3, 6)], (1, 1, 1, other), "msec")
    [plot] = Analysis(tmp_path).figure("series").panes
    assert plot.x.label == "time (s)" and [curve.x for curve in plot.curves] == [pytest.approx(times)]
    assert Analysis(tmp_path).figure("series", against="frame").panes[0].curves[0].x.tolist() == [0, 1, 2]


def test_series_names_the_labels_that_it_leaves_out(tmp_path):
    (folder := tmp_path / "set").mkdir()
    for number in range(3):
        dicom(folder / f"{number}.dcm", surface(number), SeriesInstanceUID="1.2", SliceLocation=number)
    (design := tmp_path / "design.csv").write_text("file;dose\n0.dcm;vehicle\n1.dcm;20 mg\n2.dcm;1 g")
    figure = Analysis(folder, design=design).figure("series", against="dose")
    [plot] = figure.panes
    assert "vehicle" in figure.note and "caution" in figure.answer and plot.x.label == "dose (mg)"
    assert [curve.x.tolist() for curve in plot.curves] == [[20, 1000]]


@pytest.mark.parametrize("suffix", ["nii", "dcm"])
def test_oblong_pixels_with_no_unit(tmp_path, suffix):
    tall = surface(0, side=256)[::2]
    if suffix == "nii":
        path = nifti(tmp_path / "a.nii", [tall.T], (1, 2, 1, 1))
    else:
        path = dicom(tmp_path / "a.dcm", tall, PixelAspectRatio=[2, 1])
    analysis = Analysis(path)
    assert column(analysis, "anisotropy")[0] < 1.3
    ruler = ruler_of(analysis.study, analysis.study.samples[0])
    assert (ruler.width, ruler.height, ruler.unit) == (0.5, 1, "pixels")
    ruler = ruler_of(analysis.study.varied(pixel_size=4.0), analysis.study.samples[0])
    assert (ruler.width, ruler.height, ruler.unit) == (2, 4, "mm")


def test_samples(shared_data):
    series = Analysis(shared_data / "metadata/series")
    assert column(series, "unit") == [0] * 6
    [curve] = series.figure("series").panes[0].curves
    # The slices have the same random phases, so they share one error, which the steps do not have.
    assert np.diff(curve.y) == pytest.approx([0.1] * 5, abs=0.02)
