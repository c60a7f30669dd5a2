"""What a fit allowed for and what it left out, in figures and in words."""

from collections.abc import Mapping

import numpy as np

from scaleinv.estimators.scaling.fitting import Fit
from scaleinv.figures.parts import counted, listed
from scaleinv.maths.exponents.scaling_function import Measurement

# Rounding is named once it holds this share of the power at a fitted scale.
NOTABLE_ROUNDING = 0.01


def _measurements(fit: Fit) -> list[Measurement]:
    return [fit.fits.measurements[place] for place in fit.places.tolist()]


def left_out_shares(fit: Fit) -> dict[str, float]:
    """The mean share of the pixels, by cause."""
    origins = [one.origin for one in _measurements(fit)]
    causes = dict.fromkeys(cause for origin in origins for cause in origin.left_out)
    return {cause: float(np.mean([origin.left_out.get(cause, 0) for origin in origins])) for cause in causes}


def instrument_term(fit: Fit) -> float | None:
    """The mean β of the images that have one, in pixels². Blur makes it negative; noise and sharpening, positive."""
    fitted = fit.places[fit.fits.terms[fit.places].any(axis=1)]
    return float(fit.fits.term_sizes[fitted].mean()) if len(fitted) else None


def is_rounded(fit: Fit) -> bool:
    """Whether rounding was notable in the usual image, and was taken off."""
    instrument, taken_off = fit.estimator.instrument, fit.fits.noise_shares[fit.places, fit.band.start]
    return bool(instrument and not instrument.noise and np.median(taken_off) > NOTABLE_ROUNDING)


def allowed_text(fit: Fit) -> str:
    """One or two sentences on what was allowed for and what was left out."""
    instrument, measurements = fit.estimator.instrument, _measurements(fit)
    allowed = []
    if instrument:
        allowed = [
            instrument_term(fit) is not None and "the instrument (one fitted term)",
            instrument.blur and f"a blur of {instrument.blur:.2g} px",
            instrument.noise and f"noise of {100 * instrument.noise:.2g}%",
            is_rounded(fit) and "rounding",
            2 * sum(one.line_offsets for one in measurements) >= len(measurements) and "scan-line offsets",
        ]
    colour_maps = sorted({one.origin.colour_map for one in measurements} - {""})
    words = [*(one for one in allowed if isinstance(one, str)), *(f"false colour ({one})" for one in colour_maps[:3])]
    sentences = [f"Allowed for {listed(words)}."] if words else []
    if not instrument:
        sentences.append("A named wavelet allows for no blur or noise.")
    elif not words:
        sentences.append("Measured as recorded.")
    if pooled := sum(one.pooled_with > 1 for one in measurements):
        count = pooled if len(measurements) > 1 else measurements[0].pooled_with
        sentences.append(f"Pooled {counted(count, 'small object')}, image by image.")
    return " ".join([*sentences, left_out_text(left_out_shares(fit))]).strip()


def left_out_text(shares: Mapping[str, float]) -> str:
    words = [f"{cause} ({f'{share:.1%}' if share >= 0.001 else 'under 0.1%'})" for cause, share in shares.items()]
    return f"Left out {listed(words)}." if words else ""
