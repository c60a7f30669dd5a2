import imagecodecs
import numpy as np
import pydicom
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydicom import encaps, filereader, uid

from scaleinv.errors import ImageError
from scaleinv.io import probe, read_image
from scaleinv.io.reading import read_raster, read_values

GREY = np.random.default_rng(0).integers(256, size=(24, 32), dtype="u1")
COLOUR = np.random.default_rng(1).integers(256, size=(24, 32, 3), dtype="u1")


def dataset(**fields):
    data = pydicom.Dataset()
    data.update(fields)
    return data


def written(path, samples, meaning="MONOCHROME2", syntax=uid.ExplicitVRLittleEndian, frames=None, **fields):
    data = dataset(SOPClassUID=uid.SecondaryCaptureImageStorage)
    data.set_pixel_data(samples, "RGB" if meaning.startswith("YBR") else meaning, 8 * samples.itemsize)
    data.update({"PhotometricInterpretation": meaning, **fields})
    data.file_meta.TransferSyntaxUID = syntax
    if frames:
        data.PixelData = frames
    data.save_as(path, enforce_file_format=True)
    return path


def lossless_jpeg(samples):
    return imagecodecs.jpeg8_encode(samples, lossless=True, colorspace="RGB", outcolorspace="RGB")


@pytest.mark.parametrize("planar", [0, 1])
@pytest.mark.parametrize(
    ("syntax", "meaning", "encode"),
    [
        (uid.JPEGLosslessSV1, "RGB", lossless_jpeg),
        (uid.JPEGLSLossless, "RGB", imagecodecs.jpegls_encode),
        (uid.HTJ2KLossless, "YBR_RCT", lambda samples: imagecodecs.htj2k_encode(samples, reversible=True)),
        (uid.JPEG2000Lossless, "YBR_RCT", lambda samples: imagecodecs.jpeg2k_encode(samples, codecformat="J2K")),
    ],
)
def test_lossless_colour(tmp_path, syntax, meaning, encode, planar):
    if syntax == uid.HTJ2KLossless and not hasattr(imagecodecs, "htj2k_encode"):
        pytest.skip("this imagecodecs decodes HTJ2K but cannot write it")
    frames = encaps.encapsulate([bytes(encode(COLOUR))])
    path = written(tmp_path / "a.dcm", COLOUR, meaning, syntax, frames, PlanarConfiguration=planar)
    assert_array_equal(np.dstack(read_raster(path).channels), COLOUR)


def test_lossless_ybr_is_converted_once(tmp_path):
    frames = encaps.encapsulate([bytes(lossless_jpeg(np.full_like(COLOUR, (76, 85, 255))))])
    # pydicom would take components that are named R, G and B at their word.
    frames = frames.replace(b"R\x11\0G\x11\0B\x11\0", b"\1\x11\0\2\x11\0\3\x11\0").replace(
        b"R\0G\0B\0", b"\1\0\2\0\3\0"
    )
    path = written(tmp_path / "a.dcm", COLOUR, "YBR_FULL", uid.JPEGLosslessSV1, frames)
    assert_allclose(np.dstack(read_raster(path).channels)[0, 0], (255, 0, 0), atol=1)


def test_signed_jpeg_2000(tmp_path):
    samples = GREY.astype("i2") * 9 - 1000
    frames = encaps.encapsulate([bytes(imagecodecs.jpeg2k_encode(samples, codecformat="J2K"))])
    assert_array_equal(read_image(written(tmp_path / "a.dcm", samples, syntax=uid.JPEG2000, frames=frames)), samples)


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian])
def test_without_a_preamble(tmp_path, syntax):
    data = pydicom.dcmread(written(path := tmp_path / "a.dcm", GREY, syntax=syntax))
    data.preamble, data.file_meta = None, pydicom.dataset.FileMetaDataset()
    data.save_as(path, implicit_vr=syntax.is_implicit_VR, little_endian=True)
    assert_array_equal(read_image(path), GREY)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.JPEGLSLossless])
def test_a_cut_file_is_refused(tmp_path, syntax):
    frames = syntax.is_compressed and encaps.encapsulate([bytes(imagecodecs.jpegls_encode(GREY))])
    path = written(tmp_path / "a.dcm", GREY, syntax=syntax, frames=frames)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ImageError, match="truncated"):
        read_image(path)


def region(step, spatial_format=1, unit=3):
    units = {"PhysicalUnitsXDirection": unit, "PhysicalUnitsYDirection": 3}
    return dataset(RegionSpatialFormat=spatial_format, PhysicalDeltaX=step, PhysicalDeltaY=2 * step, **units)


@pytest.mark.parametrize(
    ("fields", "millimetres"),
    [
        ({"NominalScannedPixelSpacing": [0.2, 0.1]}, (0.1, 0.2)),
        ({"NominalScannedPixelSpacing": [0.2, 0.1], "PixelSpacing": [3, 4]}, (4, 3)),
        ({"ImagerPixelSpacing": [0.2, 0.1], "PixelSpacing": [0, 0]}, (0.1, 0.2)),
        ({"SequenceOfUltrasoundRegions": [region(0.5, 2, 4), region(0.01), region(0.01)]}, (0.1, 0.2)),
        ({"SequenceOfUltrasoundRegions": [region(0.01), region(0.02)]}, None),
        ({"PixelAspectRatio": [2, 1]}, None),
    ],
)
def test_pixel_size(tmp_path, fields, millimetres):
    pixel = probe(written(tmp_path / "a.dcm", GREY, **fields))[0].pixel
    assert (pixel and pytest.approx((1e3 * pixel.width, 1e3 * pixel.height))) == millimetres


@pytest.mark.parametrize(
    ("fields", "seconds"),
    [({"FrameTime": 40}, [0, 0.04, 0.08]), ({"FrameTimeVector": [0, 10, 30]}, [0, 0.01, 0.04]), ({}, [None] * 3)],
)
def test_frame_times(tmp_path, fields, seconds):
    assert [one.seconds for one in probe(written(tmp_path / "a.dcm", np.stack([GREY] * 3), **fields))] == seconds


def test_palette_keeps_its_indices(tmp_path):
    ramps = np.clip(3 * np.arange(256) - np.array([[0], [255], [510]]), 0, 255).astype("<u2") * 257
    fields = {}
    for name, ramp in zip(("Red", "Green", "Blue"), ramps, strict=True):
        fields[f"{name}PaletteColorLookupTableDescriptor"] = [256, 0, 16]
        fields[f"{name}PaletteColorLookupTableData"] = ramp.tobytes()
    assert_array_equal(read_values(written(tmp_path / "a.dcm", GREY, "PALETTE COLOR", **fields))[0], GREY)


def test_samples(shared_data):
    folder = shared_data / "metadata"
    for name in ("palette-pet.dcm", "palette-hotiron.dcm"):
        assert_array_equal(read_values(folder / name)[0], pydicom.dcmread(folder / name).pixel_array)
    assert probe(folder / "OBXXXX1A_rle.dcm")[0].pixel.side == pytest.approx(0.26229e-3, rel=1e-4)
    red, green, blue = (plane[:100] for plane in read_raster(folder / "HTJ2K_08_RGB.dcm").channels)
    assert (red > green).all() and (green > blue).all()  # an amber sky
    red, green, blue = (plane[:120, 136:248] for plane in read_raster(folder / "JLSL_RGB_ILV0.dcm").channels)
    assert (red == green).all() and (green == blue).all() and np.median(red) > 250  # black text on white


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian, uid.JPEGLSLossless])
def test_work_grows_as_the_frames_do(tmp_path, monkeypatch, syntax):
    steps = []

    def counting(items):
        def counted(*arguments, **options):
            for item in items(*arguments, **options):
                steps.append(1)
                yield item

        return counted

    monkeypatch.setattr(filereader, "data_element_generator", counting(filereader.data_element_generator))
    monkeypatch.setattr(encaps, "generate_fragments", counting(encaps.generate_fragments))

    def work(count):
        stack = np.stack([GREY + np.uint8(frame) for frame in range(count)])
        packed = [bytes(imagecodecs.jpegls_encode(one)) for one in stack]
        frames = syntax.is_compressed and encaps.encapsulate(packed, fragments_per_frame=2, has_bot=False)
        scalings = [dataset(RescaleSlope=1, RescaleIntercept=frame) for frame in range(count)]
        groups = [dataset(PixelValueTransformationSequence=[one]) for one in scalings]
        path = written(
            tmp_path / f"{count}.dcm", stack, "MONOCHROME2", syntax, frames, PerFrameFunctionalGroupsSequence=groups
        )
        steps.clear()
        for frame in range(len(probe(path))):
            assert_array_equal(read_image(path, frame), stack[frame] + float(frame))
        return len(steps)

    assert 0 < work(40) <= 10 * work(4)
