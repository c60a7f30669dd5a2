"""A methods paragraph that states the settings that were really used: the samples, then each feature's part."""

from collections.abc import Iterable
from contextlib import suppress

from scaleinv import features
from scaleinv.compute.passes import skipped
from scaleinv.compute.study import Study
from scaleinv.compute.units import originals, unit_numbers, unit_of
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import block_wavelet_name, is_filter_wavelet
from scaleinv.export.citations import OTSU, PAPER, VAN_HATEREN
from scaleinv.figures.parts import counted, wavelet_label
from scaleinv.io.channels import HEIGHTS, OPPONENT
from scaleinv.model.objects import rule_in_words
from scaleinv.version import VERSION


def methods(study: Study, panels: Iterable[str] = ()) -> tuple[str, list[str]]:
    """The paragraph and its references, for a report that shows these `panels`."""
    settings, learns = study.settings, any(features.panel(key).learns for key in panels)
    sentences, references = [*_samples(study), _channel(study), _windows(study, learns)], [PAPER]
    sentences += _block_wavelet(study, learns)
    if settings.objects and settings.objects_level is None:
        references.append(OTSU)
    for feature in features.features():
        with suppress(ScaleinvError):
            part = feature.methods(study)
            sentences += part.sentences
            references += part.references
    if any(sample.image.path.lower().endswith((".iml", ".imc")) for sample in study.samples):
        references.append(VAN_HATEREN)
    return " ".join(filter(None, sentences)), references


def _samples(study: Study) -> list[str]:
    unusable = skipped(study.batch)
    used = [sample for sample in study.samples if sample not in unusable]
    images, regions = len({sample.image for sample in used}), sum(sample.region is not None for sample in used)
    sentences = [f"We analysed {counted(images)} with Scaleinv {VERSION}."]
    if study.settings.objects:
        sentences += [rule_in_words(study.settings), f"That gave {counted(regions, 'object')} to measure."]
    elif regions:
        sentences.append(f"We measured within {counted(regions, 'chosen region')}.")
    return [*sentences, _units(study) if len(used) > 1 else ""]


def _units(study: Study) -> str:
    kinds = {unit_of(study.batch, sample)[0] for sample in unit_numbers(study.batch)}
    words = {"subject": "a subject", "file": "a file with all its pages and regions"}
    words |= {"series": "a DICOM series", "film": "a film of numbered files"}
    unit = " or ".join(sorted({words.get(kind, "one image or region") for kind in kinds}, reverse=True))
    copies = sum(sample != first for sample, first in originals(study.batch).items())
    return f"The independent unit was {unit}." + (f" Identical copies ({copies:,}) were left out." if copies else "")


def _channel(study: Study) -> str:
    channel = study.settings.channel
    if axis := OPPONENT.get(channel):
        return f"We measured the {channel} channel, which is CIELAB's {axis}, with RGB taken as sRGB under D65."
    what = "the luminance (Rec. 709 for colour)" if channel == "luminance" else f"channel {channel}"
    if study.settings.heights or all(HEIGHTS in sample.image.kind for sample in study.samples):
        what = "the heights"
    return f"We measured {what}{', decoded from sRGB' if study.preparation.reading.srgb else ''}."


def _windows(study: Study, learns: bool) -> str:
    """The default estimators take each image whole."""
    size = f"{study.size}×{study.size}"
    if study.settings.window == "centre":
        return f"The largest central power-of-two square of each image was block-averaged to {size}."
    if learns or study.settings.wavelet:
        return f"Windows were {size} pixels, at the images' own resolution."
    return ""


def _block_wavelet(study: Study, learns: bool) -> list[str]:
    settings, sentences = study.settings, []
    if learns or settings.wavelet == "learnt":
        aligned = ", after aligning signs," if settings.align else ""
        sentences.append(f"The wavelet Ψ was learnt from the mean window{aligned} with ⟨|η|⟩ = {settings.eta:g}.")
    if learns or (settings.wavelet and not is_filter_wavelet(settings.wavelet)):
        name, orientations = wavelet_label(block_wavelet_name(study)), counted(settings.orientations, "orientation")
        sentences.append(f"Block coefficients are those of the {name} wavelet in {orientations}.")
    return sentences
