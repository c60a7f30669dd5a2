"""A methods paragraph that states the settings that were really used."""

from contextlib import suppress

from scaleinv.compute.study import Study
from scaleinv.compute.units import originals, unit_numbers, unit_of
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.boxes import is_counted, mass_dimensions
from scaleinv.estimators.directions import anisotropy_text
from scaleinv.estimators.learning import block_wavelet_name
from scaleinv.estimators.multifractal import multifractal
from scaleinv.estimators.scaling.allowance import allowed_text, instrument_term
from scaleinv.estimators.scaling.band import chosen_range
from scaleinv.estimators.scaling.choice import coefficient_estimator
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.estimators.verdict import verdict
from scaleinv.export.citations import DERRICK, PAPER, VAN_HATEREN, WENDT, WESTFALL_YOUNG
from scaleinv.features.groups.analysis import comparison, has_groups
from scaleinv.features.groups.wording import design
from scaleinv.features.shared.scaling_plots import fit_text
from scaleinv.features.surface.wording import JACOBS, height_methods
from scaleinv.figures.parts import counted, counted_units, wavelet_label
from scaleinv.io.channels import OPPONENT
from scaleinv.maths.exponents.mass import DENSITY
from scaleinv.maths.exponents.scaling_function import CELLS
from scaleinv.maths.resampling import REPLICATES
from scaleinv.version import VERSION

INSTRUMENT = "A term in 1/scale², shared by the regions and frames of a file, allowed for the instrument."
AVERAGING = ("The set's exponents are the mean of its units'.", "The images' moments were pooled before the fit.")
DIFFERENCES = (
    "Means and their differences have Student's intervals, paired where units are shared (Derrick et al. 2017); the "
    "correction is that of Westfall and Young (1993)."
)


def methods(study: Study) -> tuple[str, list[str]]:
    """The paragraph and its references."""
    sentences, references = [f"We used Scaleinv {VERSION}."], [PAPER]
    with suppress(ScaleinvError):  # two-valued images have no exponents
        sentences, references = _exponents(study)
    with suppress(ScaleinvError):
        sentences += [_boxes(study)] if is_counted(study) else []
    with suppress(ScaleinvError):
        sentences.append(height_methods(study))
        references.append(JACOBS)
    if has_groups(study):
        with suppress(ScaleinvError):
            sentences += [design(comparison(study)), DIFFERENCES]
            references += [WESTFALL_YOUNG, DERRICK]
    if any(sample.image.path.lower().endswith((".iml", ".imc")) for sample in study.samples):
        references.append(VAN_HATEREN)
    return " ".join(filter(None, sentences)), references


def _boxes(study: Study) -> str:
    found = mass_dimensions(study)
    cut = (
        f", after a threshold made {study.settings.threshold:.0%} black" if study.settings.count == "threshold" else ""
    )
    what = "each image as a density" if found.kind == DENSITY else f"the {found.kind} pixels{cut}"
    if shape := study.settings.shape:
        what = f"the {'filled shape' if shape == 'filled' else shape} of each object or set{cut}"
    bends = not chosen_range(study) and any(one.boxes.bends for one in found.images)
    return (
        f"The dimensions D_q and the lacunarity of {counted_units(len(found.images), found.units)} come from boxes at "
        f"many positions of the grid, counting {what}."
        f"{' The fit for a lone object allowed for its pixels and its outline.' if bends else ''} {found.warning}"
    ).strip()


def _exponents(study: Study) -> tuple[list[str], list[str]]:
    settings, size, tau = study.settings, study.size, exponents(study)
    channel = "luminance (Rec. 709 for colour)" if settings.channel == "luminance" else f"channel {settings.channel}"
    if axis := OPPONENT.get(settings.channel):
        channel = f"CIELAB {axis} (D65)"
    contrast = "standardised to mean 0 and variance 1"
    if settings.contrast == "log":
        contrast = "taken as ln(I + 0.001·mean I) less its mean"
    windows = f"The images were used at their own resolution, in {size}×{size} windows."
    if settings.window == "centre":
        windows = f"The largest central power-of-two square of each image was block-averaged to {size}×{size}."
    regions = sum(sample.region is not None for sample in tau.samples)
    sentences = [
        f"We analysed {tau.counted} with Scaleinv {VERSION}, following Turiel and Parga (2004).",
        f"In {counted(regions)}, only a chosen region was used." if regions else "",
        _units(study) if tau.images > 1 else "",
        windows,
        f"Each image's {channel}{', decoded from sRGB,' if study.preparation.reading.srgb else ''} was {contrast}.",
        "Its Fourier phases were then randomised." if settings.scramble else "",
        "It was then whitened by multiplying its spectrum by f." if settings.whiten else "",
        f"The wavelet Ψ was learnt from the mean window{', after aligning signs,' if settings.align else ''} with "
        f"⟨|η|⟩ = {settings.eta:g}. Ratios and reconstructions use the {wavelet_label(block_wavelet_name(study))} "
        f"wavelet in {counted(settings.orientations, 'orientation')}.",
        coefficient_estimator(study).method,
        INSTRUMENT if instrument_term(tau.fit) is not None else "",
        f"All images were fitted over the same band ({fit_text(tau)}), leaving out values that touch a border or a "
        "masked pixel; gaps up to 4 pixels wide were first filled.",
        AVERAGING[tau.fit.estimator.pooled] if tau.images > 1 else "",
        allowed_text(tau.fit),
        tau.warning,
        anisotropy_text(study),
        verdict(study).text,
    ]
    references = [PAPER]
    with suppress(ScaleinvError):
        leaders = multifractal(study)
        kind = "plain leaders" if settings.leaders == "plain" else f"{settings.leaders}-leaders"
        order = f" The integration was of order up to {leaders.integration:g}." if leaders.integration > 0 else ""
        sentences.append(
            f"Log-cumulants, and the τ listed with them, come from {kind} (Wendt et al. 2009; "
            f"{fit_text(leaders.scaling)}), {leaders.scaling.fit.estimator.method}.{order}"
        )
        references.append(WENDT)
    if tau.fit.independent > 1:
        sentences.append(
            f"Intervals are 95%, from {REPLICATES} resamples of the units (bootstrap, seed {settings.seed})."
        )
    else:
        sentences.append(f"Intervals are 95%, from a jackknife over {CELLS}×{CELLS} spatial blocks of one image.")
    return sentences, references


def _units(study: Study) -> str:
    kinds = {unit_of(study.batch, sample)[0] for sample in unit_numbers(study.batch)}
    words = {"subject": "a subject", "file": "a file with all its pages and regions"}
    words |= {"series": "a DICOM series", "film": "a film of numbered files"}
    unit = " or ".join(sorted({words.get(kind, "one image or region") for kind in kinds}, reverse=True))
    copies = sum(sample != first for sample, first in originals(study.batch).items())
    return f"The independent unit was {unit}." + (f" Identical copies ({copies:,}) were left out." if copies else "")
