"""Wording that the panels of the paper's code share."""

from scaleinv.figures.description import number
from scaleinv.maths.wavelets import rebuild


def snr_text(snr: float) -> str:
    return f"over {rebuild.LOSSLESS_DB:g} dB" if snr > rebuild.LOSSLESS_DB else f"{number(snr, 2)} dB"
