"""A pydicom plugin for lossless JPEG, 12-bit JPEG and JPEG-LS, with the codecs that TIFF already needs."""

from typing import Any

from pydicom import pixels, uid

DECODER_DEPENDENCIES = dict.fromkeys(
    (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1, *uid.JPEGLSTransferSyntaxes), ("imagecodecs",)
)


def is_available(syntax: str) -> bool:
    return syntax in DECODER_DEPENDENCIES


def decode(source: bytes, runner: Any) -> bytes:
    import imagecodecs

    if runner.samples_per_pixel != 1 or b"\xff\xd9" not in source[-8:]:  # libjpeg fills in a cut stream.
        raise ValueError("not a whole grey frame")
    is_ls = runner.transfer_syntax in uid.JPEGLSTransferSyntaxes
    samples = imagecodecs.jpegls_decode(source) if is_ls else imagecodecs.jpeg8_decode(source)
    return samples.astype(f"<u{runner.bits_allocated // 8}").tobytes()


def add_decoders() -> None:
    for syntax in DECODER_DEPENDENCIES:
        pixels.get_decoder(syntax).add_plugin("scaleinv", (__name__, "decode"))
