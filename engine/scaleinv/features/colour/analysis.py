"""CIELAB's three channels, measured on the same images over the same band."""

from dataclasses import dataclass
from itertools import combinations

from scaleinv.compute.passes import skipped
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.exponents import Scaling, exponents, hurst_scaling
from scaleinv.estimators.spectrum.power import spectrum
from scaleinv.estimators.spectrum.ring_fit import Spectrum
from scaleinv.estimators.verdict import verdict
from scaleinv.features.pins import mean_change
from scaleinv.io.channels import CHROMATIC, OPPONENT
from scaleinv.maths.resampling import Estimate

MEASURES = ("hurst", "intermittency", "spectral_exponent")


@dataclass(frozen=True, eq=False)
class Channel:
    study: Study
    scaling: Scaling
    spectrum: Spectrum
    estimates: list[Estimate]  # of the MEASURES


def has_colour(study: Study) -> bool:
    return any(sample.image.has_colour for sample in study.samples)


def opponent_channels(study: Study) -> dict[str, Channel]:
    """Images without colour are left out of all three. Contrast is linear, since a* and b* have no logarithm."""
    study = study.varied(channel=CHROMATIC[0], contrast="linear")
    unusable = skipped(study.batch)
    if not (coloured := [entry for entry in study.entries if entry.sample not in unusable]):
        reason = next((f" ({sample.name}: {why})" for sample, why in unusable.items()), "")
        raise ScaleinvError(f"no image has colour to measure{reason}")
    study = study.of(coloured) if unusable else study
    studies = {name: study.varied(channel=name) for name in OPPONENT}
    chromatic = exponents(study)
    if chromatic.finest_stored and not (study.settings.scales or study.settings.levels):
        finest, coarsest = (chromatic.ruler[0] * scale for scale in chromatic.fit.fitted)
        studies["lightness"] = studies["lightness"].varied(scales=(finest, coarsest))
    return {name: _measured(one) for name, one in studies.items()}


def _measured(study: Study) -> Channel:
    power = spectrum(study)
    estimates = [hurst_scaling(study).fit.hurst, verdict(study).intermittency, power.exponent]
    return Channel(study, exponents(study), power, estimates)


def differences(channels: dict[str, Channel]) -> dict[tuple[str, str], list[Estimate]]:
    """The first of each pair less the second, paired by independent unit."""
    return {
        (later, earlier): [mean_change(channels[later].study, channels[earlier].study, key)[1] for key in MEASURES]
        for earlier, later in combinations(channels, 2)
    }
