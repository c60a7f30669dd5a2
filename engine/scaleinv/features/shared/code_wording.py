"""Wording that the panels of the paper's code share."""

from scaleinv.figures.description import number
from scaleinv.maths.wavelets import rebuild

# Not a tab of the window: its panels are exported, or added to a composed figure.
MORE_ON_INDEPENDENCE = ("More on independence", 0, 0)


def snr_text(snr: float) -> str:
    return f"over {rebuild.LOSSLESS_DB:g} dB" if snr > rebuild.LOSSLESS_DB else f"{number(snr, 2)} dB"
