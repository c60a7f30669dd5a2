"""MRC and CZI files are written by their libraries. LIF, ND2 and DNG files are built here from the formats' layouts."""

import struct
import sys

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from scaleinv.io import probe, read_image

STAINS = ((0, "DAPI"), (1, "GFP"))


@pytest.fixture
def film():
    """Frames × channels × rows × columns."""
    return np.random.default_rng(0).integers(0, 4096, (3, 2, 20, 24)).astype("<u2")


def micrometres(header):
    return pytest.approx((header.pixel.width * 1e6, header.pixel.height * 1e6))


@pytest.mark.parametrize(
    ("suffix", "name"), [("nd2", "nd2"), ("czi", "czifile"), ("lif", "liffile"), ("mrc", "mrcfile"), ("dng", "rawpy")]
)
def test_without_the_extra(tmp_path, monkeypatch, refusal, suffix, name):
    monkeypatch.setitem(sys.modules, name, None)
    (tmp_path / f"a.{suffix}").write_bytes(b"data")
    assert 'pip install ".[microscopes]"' in refusal(tmp_path / f"a.{suffix}")


def test_mrc(tmp_path, film, read_all, refusal):
    mrcfile, path = pytest.importorskip("mrcfile"), tmp_path / "a.mrc"
    mrcfile.write(path, film[:, 0], voxel_size=(2, 3, 4))
    assert_array_equal(read_all(path), film[:, 0, ::-1])
    assert micrometres(probe(path)[2]) == (2e-4, 3e-4)
    assert probe(path)[2].position == (("slice", 2),)
    path.write_bytes(path.read_bytes()[:-10])
    assert "truncated" in refusal(path)


@pytest.mark.parametrize(("flags", "dtype"), [(0, np.uint8), (1, np.int8)])
def test_imod_bytes(tmp_path, grey, flags, dtype):
    path = tmp_path / "a.mrc"
    pytest.importorskip("mrcfile").write(path, grey.view(np.int8))
    content = bytearray(path.read_bytes())
    content[152:160] = b"IMOD" + struct.pack("<i", flags)
    path.write_bytes(content)
    assert_array_equal(read_image(path), grey.view(dtype)[::-1])
    assert probe(path)[0].pixel is None


@pytest.fixture
def new_czi(tmp_path):
    pytest.importorskip("czifile")
    return lambda **options: pytest.importorskip("pylibCZIrw.czi").create_czi(str(tmp_path / "a.czi"), **options)


def test_czi(tmp_path, new_czi, film, read_all, refusal):
    with new_czi() as file:
        for frame, channel in np.ndindex(3, 2):
            file.write(film[frame, channel], plane={"T": frame, "C": channel})
        file.write_metadata(channel_names={0: "DAPI", 1: "GFP"}, scale_x=2e-7, scale_y=3e-7)
    path = tmp_path / "a.czi"
    assert_array_equal(read_all(path, channel="gfp"), film[:, 1])
    assert_array_equal(read_all(path, channel="1"), film[:, 0])
    assert "1 DAPI, 2 GFP" in refusal(path)
    assert micrometres(probe(path)[2]) == (0.2, 0.3)
    assert probe(path)[2].position == (("frame", 2),)


def test_czi_scenes_tiles_and_colour(tmp_path, new_czi, rgb, read_all):
    with new_czi() as file:
        for corner, scene in [((0, 0), 0), ((24, 20), 0), ((500, 500), 1)]:
            file.write(rgb[..., ::-1].copy(), location=corner, scene=scene)
    mosaic, single = read_all(tmp_path / "a.czi", channel="red")
    gap = np.full(single.shape, np.nan)
    assert_array_equal(single, rgb[..., 0])
    assert_array_equal(mosaic, np.block([[rgb[..., 0], gap], [gap, rgb[..., 0]]]))


def test_czi_names_a_compression_that_is_not_read(tmp_path, new_czi, grey, refusal):
    with new_czi(compression_options="zstd1:") as file:
        file.write(grey)
    assert "Zstandard" in refusal(tmp_path / "a.czi")


def test_lif(tmp_path, film, read_all):
    pytest.importorskip("liffile")
    channels = "".join(
        f'<ChannelDescription DataType="0" ChannelTag="0" Resolution="12" NameOfMeasuredQuantity="" Min="0" Max="4095" '
        f'Unit="" LUTName="Gray" IsLUTInverted="0" BytesInc="{offset}" BitInc="0"/>'
        for offset in (0, 960)
    )
    dimensions = "".join(
        f'<DimensionDescription DimID="{axis}" NumberOfElements="{count}" Origin="0" Length="{step * (count - 1)}" '
        f'Unit="{unit}" BytesInc="{stride}" BitInc="0"/>'
        for axis, count, step, unit, stride in [(1, 24, 2e-7, "m", 2), (2, 20, 3e-7, "m", 48), (4, 3, 1.5, "s", 1920)]
    )
    xml = (
        '<LMSDataContainerHeader Version="2"><Element Name="a"><Children><Element Name="Cells"><Data><Image>'
        f"<ImageDescription><Channels>{channels}</Channels><Dimensions>{dimensions}</Dimensions></ImageDescription>"
        f'</Image></Data><Memory Size="{film.nbytes}" MemoryBlockID="B"/></Element></Children></Element>'
        "</LMSDataContainerHeader>"
    )
    path = tmp_path / "a.lif"
    head = struct.pack("<IIBI", 0x70, 2 * len(xml) + 5, 0x2A, len(xml)) + xml.encode("utf-16-le")
    path.write_bytes(head + struct.pack("<IIBQBI", 0x70, 16, 0x2A, film.nbytes, 0x2A, 1) + b"B\0" + film.tobytes())
    assert_array_equal(read_all(path, channel="2"), film[:, 1])
    last = probe(path)[2]
    assert micrometres(last) == (0.2, 0.3)
    assert (last.name, last.position, last.seconds) == ("Cells, frame 2", (("frame", 2),), 3)


def nd2_variant(value, name="variant"):
    if isinstance(value, dict):
        return f'<{name} runtype="CLxListVariant">{"".join(map(nd2_variant, value.values(), value))}</{name}>'
    kind = {bool: "bool", int: "lx_uint32", float: "double", str: "CLxStringW"}[type(value)]
    return f'<{name} runtype="{kind}" value="{str(value).lower() if kind == "bool" else value}"/>'


def nd2_chunk(name, data, room=4072):
    return struct.pack("<IIQ", 0x0ABECEDA, room, len(data)) + name.ljust(room, b"\0") + data


@pytest.mark.parametrize("calibrated", [True, False])
def test_nd2(tmp_path, film, read_all, calibrated):
    pytest.importorskip("nd2")
    sizes = {"uiWidth": 24, "uiHeight": 20, "uiWidthBytes": 96, "uiComp": 2, "uiSequenceCount": 3}
    stains = {f"a{at}": {"sDescription": name, "pFluorescentProbe": {"m_sName": name}} for at, name in STAINS}
    planes = {"uiCount": 2, "sPlane": stains}
    periods = dict.fromkeys(
        ("dStart", "dPeriod", "dDuration", "dAvgPeriodDiff", "dMaxPeriodDiff", "dMinPeriodDiff"), 0.0
    )
    records = {
        b"ImageAttributes!": sizes | {"uiBpcInMemory": 16, "uiBpcSignificant": 12},
        b"ImageMetadataSeq|0!": {"bCalibrated": calibrated, "dCalibration": 0.2, "sPicturePlanes": planes},
        b"ImageMetadata!": {"eType": 1, "uLoopPars": {"uiCount": 3, **periods}},
    }
    chunks = {name: nd2_variant(record).encode() for name, record in records.items()}
    chunks[b"CustomData|AcqTimesCache!"] = np.array([100.0, 1600, 3100]).tobytes()
    chunks |= {b"ImageDataSeq|%d!" % at: bytes(8) + np.moveaxis(one, 0, 2).tobytes() for at, one in enumerate(film)}
    content, places = nd2_chunk(b"ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver2.0".ljust(64, b"\0"), 32), b""
    for name, data in chunks.items():
        places += name + struct.pack("<QQ", len(content), len(data))
        content += nd2_chunk(name, data)
    places += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", len(content))
    path = tmp_path / "a.nd2"
    path.write_bytes(content + nd2_chunk(b"ND2 FILEMAP SIGNATURE NAME 0001!", places))
    assert_array_equal(read_all(path, channel="GFP"), film[:, 1])
    last = probe(path)[2]
    assert (last.position, last.seconds) == ((("frame", 2),), 3)
    assert micrometres(last) == (0.2, 0.2) if calibrated else last.pixel is None


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (6, -1), (8, 1)])
def test_raw_is_linear_and_not_interpolated(tmp_path, read_all, orientation, turns):
    pytest.importorskip("rawpy")
    light, black = np.random.default_rng(0).integers(0, 3000, (40, 48)).astype("u2"), 256
    tags = [
        (274, "H", 1, orientation),
        (33421, "H", 2, (2, 2)),
        (33422, "B", 4, (1, 0, 2, 1)),  # green, red; blue, green
        (50706, "B", 4, (1, 4, 0, 0)),
        (50714, "H", 1, black),
        (50717, "H", 1, 4095),
    ]
    path = tmp_path / "a.dng"
    tifffile.imwrite(path, light + black, photometric="cfa", extratags=tags, metadata=None)
    red, green, blue = light[::2, 1::2], (light[::2, ::2] + light[1::2, 1::2]) / 2, light[1::2, ::2]
    assert_allclose(read_all(path)[0], np.rot90(0.2126 * red + 0.7152 * green + 0.0722 * blue, turns))
