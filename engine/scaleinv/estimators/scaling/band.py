"""The band of scales that is fitted: the user's, or the default. It is in pixels, in their unit, or in levels j."""

from dataclasses import dataclass

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.figures.description import tick_text
from scaleinv.io.lengths import LENGTHS
from scaleinv.model.sample import Sample

Scales = tuple[float, float]  # the finest and the coarsest, in pixels


@dataclass(frozen=True)
class ChosenRange:
    scales: Scales
    wording: str
    ruler: tuple[float, str]  # the side of a pixel, and its unit
    pixel_side: float | None = None  # that side in metres, if each image's own is to be used

    def within(self, sample: Sample) -> "ChosenRange":
        """The same lengths, in this sample's pixels."""
        if not (self.pixel_side and sample.image.pixel):
            return self
        factor = sample.image.pixel.side / self.pixel_side
        scales = (self.scales[0] / factor, self.scales[1] / factor)
        return ChosenRange(scales, self.wording, (self.ruler[0] * factor, self.ruler[1]))


def chosen_range(study: Study) -> ChosenRange | None:
    """The user's range, in pixels. Level j stands for the scale N/2^j."""
    levels, scales, ruler = study.settings.levels, study.settings.scales, scale_unit(study)
    if scales:
        scales = (scales[0] / ruler[0], scales[1] / ruler[0])
        side = None if ruler[1] == "pixels" else study.pixel_side
        return ChosenRange(scales, scales_text(ruler, *scales), ruler, side)
    if levels:
        scales = (study.size / 2.0 ** levels[1], study.size / 2.0 ** levels[0])
        return ChosenRange(
            scales, f"the range of levels {levels[0]}:{levels[1]}, {scales_text(ruler, *scales)},", ruler
        )
    return None


def carried_scales(before: Study, after: Study) -> tuple[float, float] | None:
    """The setting `scales` for `after`. If it was left alone while its unit changed, it keeps its meaning.

    That is the same lengths, from one of the files' own units to another, and otherwise the same pixels.
    """
    scales = after.settings.scales
    if not scales or scales != before.settings.scales:
        return scales
    (old_side, old_unit), (new_side, new_unit) = scale_unit(before), scale_unit(after)
    if before.settings.pixel_size != after.settings.pixel_size or (old_unit == "pixels") != (new_unit == "pixels"):
        factor = new_side / old_side
    elif old_unit != new_unit and not after.settings.pixel_size:
        factor = LENGTHS[old_unit] / LENGTHS[new_unit]
    else:
        return scales
    finest, coarsest = (float(f"{factor * end:.12g}") for end in scales)
    return finest, coarsest


def levels_of(study: Study, scales: Scales) -> tuple[int, int]:
    """The three or more levels that are nearest to these scales."""
    fine, coarse = np.log2(study.size / np.array(scales))
    return min(int(np.ceil(coarse - 0.2)), round(fine) - 2), round(fine)


def scales_text(ruler: tuple[float, str], *scales: float) -> str:
    pixel, unit = ruler
    rounded = (float(f"{pixel * scale:.{2 + (np.log2(scale) % 1 == 0) * 2}g}") for scale in scales)
    return f"{'–'.join(map(tick_text, rounded))} {unit}"
