"""A pydicom plugin for lossless JPEG, 12-bit JPEG, JPEG-LS and JPEG 2000, with the codecs that TIFF already needs."""

from typing import Any

import numpy as np
from pydicom import pixels, uid

JPEG_2000 = (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K)
DECODER_DEPENDENCIES = dict.fromkeys(
    (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1, *uid.JPEGLSTransferSyntaxes, *JPEG_2000),
    ("imagecodecs",),
)


def is_available(syntax: str) -> bool:
    return syntax in DECODER_DEPENDENCIES


def decode(source: bytes, runner: Any) -> bytes:
    if b"\xff\xd9" not in source[-8:]:  # libjpeg fills in a cut stream.
        raise ValueError("not a whole frame")
    samples = _samples(source, runner)
    if samples.ndim == 3:
        if samples.shape != (runner.rows, runner.columns, runner.samples_per_pixel):  # coded one plane after another
            samples = np.moveaxis(samples, 0, 2)
        runner.set_option("planar_configuration", 0)
    return samples.astype(f"<u{runner.bits_allocated // 8}").tobytes()


def _samples(source: bytes, runner: Any) -> np.ndarray:
    import imagecodecs

    if runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        return imagecodecs.jpegls_decode(source)
    if runner.transfer_syntax in JPEG_2000:
        if runner.photometric_interpretation in ("YBR_ICT", "YBR_RCT"):  # The codec undoes these itself.
            runner.set_option("photometric_interpretation", "RGB")
        return imagecodecs.jpeg2k_decode(source)
    # With the same space in and out, libjpeg converts no colours. pydicom does, as the file's fields say.
    space = "RGB" if runner.samples_per_pixel == 3 else None
    return imagecodecs.jpeg8_decode(source, colorspace=space, outcolorspace=space)


def add_decoders() -> None:
    for syntax in DECODER_DEPENDENCIES:
        pixels.get_decoder(syntax).add_plugin("scaleinv", (__name__, "decode"))
