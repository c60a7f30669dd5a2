"""The exponents in words, for the report's methods and the summary of `analyze`."""

from collections.abc import Iterator, Mapping
from typing import Any

from scaleinv.compute.study import Study
from scaleinv.estimators.directions import ANISOTROPIC, anisotropy_text
from scaleinv.estimators.scaling.allowance import allowed_text, instrument_term
from scaleinv.estimators.scaling.band import scales_text
from scaleinv.estimators.scaling.choice import coefficient_estimator
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.estimators.verdict import verdict
from scaleinv.features.contract import Methods
from scaleinv.features.shared.scaling_keys import estimate_text
from scaleinv.features.shared.scaling_plots import fit_text
from scaleinv.maths.exponents.scaling_function import CELLS
from scaleinv.maths.resampling import REPLICATES

CONTRASTS = {"linear": "standardised to mean 0 and variance 1", "log": "taken as ln(I + 0.001·mean I) less its mean"}
INSTRUMENT = "A term in 1/scale², shared by the regions and frames of a file, allowed for the instrument."
AVERAGING = ("The set's exponents are the mean of its units'.", "The images' moments were pooled before the fit.")


def methods(study: Study) -> Methods:
    settings, tau = study.settings, exponents(study)
    spread = f"a jackknife over {CELLS}×{CELLS} spatial blocks of one image"
    if tau.fit.independent > 1:
        spread = f"{REPLICATES} resamples of the units (bootstrap, seed {settings.seed})"
    sentences = [
        f"Following Turiel and Parga (2004), we took the exponents of {tau.counted}.",
        f"Each image was {CONTRASTS[settings.contrast]}.",
        "Its Fourier phases were then randomised." if settings.scramble else "",
        "It was then whitened by multiplying its spectrum by f." if settings.whiten else "",
        coefficient_estimator(study).method,
        INSTRUMENT if instrument_term(tau.fit) is not None else "",
        f"All images were fitted over the same band ({fit_text(tau)}), leaving out values that touch a border or a "
        "masked pixel; gaps up to 4 pixels wide were first filled.",
        AVERAGING[tau.fit.estimator.pooled] if tau.images > 1 else "",
        allowed_text(tau.fit),
        tau.warning,
        anisotropy_text(study),
        verdict(study).text,
        f"Intervals are 95%, from {spread}.",
    ]
    return Methods(sentences)


def summary(results: Mapping[str, Any]) -> Iterator[str]:
    if hurst := results.get("hurst"):
        value = estimate_text(hurst["value"], hurst["low"], hurst["high"])
        band = scales_text((1, hurst["unit"]), *hurst["scales"])
        yield f"H = {value} over {band}; {hurst['recorded']['value']:.3f} as recorded. {hurst['allowed_for']}"
        if hurst["warning"]:
            yield hurst["warning"]
        if hurst["anisotropic"]:
            yield ANISOTROPIC
    if intermittency := results.get("intermittency"):
        yield intermittency["verdict"]
