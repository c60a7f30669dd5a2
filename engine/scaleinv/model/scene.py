"""An image's values, with the pixels that are not its scene marked."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.errors import ImageError
from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.images.contrast import Origin, unmarked_extent
from scaleinv.maths.scene import CLUTTER
from scaleinv.maths.scene.gaps import WIDEST, fill_gaps

GAPS = "gaps"
STRIP_PIXELS = 1 << 21


@dataclass(frozen=True, eq=False)
class Scene:
    values: Array
    clutter: Array | None  # 0 for the scene, else 1 + the place in CLUTTER
    colour_map: str  # from which the values were read back, if any

    def shares(self, inside: Array | None) -> dict[str, float]:
        """Of the pixels inside the region that are left out, by cause."""
        counts, area = dict.fromkeys((GAPS, *CLUTTER), 0), self.values.size
        if inside is not None:
            area = int(np.count_nonzero(inside))
        for rows in strips(self.values, STRIP_PIXELS):
            within = None if inside is None else inside[rows]
            if np.isnan(self.values[rows].min()):
                gaps = np.isnan(self.values[rows])
                counts[GAPS] += int(np.count_nonzero(gaps if within is None else gaps & within))
            if self.clutter is not None:
                marked = self.clutter[rows] > 0
                kinds = self.clutter[rows][marked if within is None else marked & within]
                for number, kind in enumerate(CLUTTER, 1):
                    counts[kind] += int(np.count_nonzero(kinds == number))
        return {cause: number / area for cause, number in counts.items() if number}

    def part(self, box: tuple[slice, slice]) -> "Scene":
        return Scene(self.values[box], None if self.clutter is None else self.clutter[box], self.colour_map)

    def cut(self, box: tuple[slice, slice], inside: Array) -> tuple[Array, Origin]:
        """What `only` gives within a box, for the pixels of it that are inside. The scene stays as it is."""
        # Without a margin, the slivers between an outline and its box would be filled as narrow gaps.
        part, margin = self.part(box), 0 if inside.all() else WIDEST + 1
        clutter = None if part.clutter is None else np.pad(part.clutter, margin)
        padded = Scene(np.pad(part.values, margin), clutter, self.colour_map)
        if not margin:
            return padded.only(None)
        values, origin = padded.only(np.pad(inside, margin))
        extent = [(max(start - margin, 0), max(end - margin, 0)) for start, end in origin.extent or ()]
        return values[margin:-margin, margin:-margin].copy(), replace(origin, extent=extent)

    def only(self, inside: Array | None) -> tuple[Array, Origin]:
        """The values with NaN off the scene and the region, and narrow gaps filled. They may be changed in place."""
        shares = self.shares(inside)
        if not shares and inside is None:
            return self.values, Origin(colour_map=self.colour_map)
        if shares.keys() - {GAPS} and sum(shares.values()) > 1 - 1e-9:
            raise ImageError(f"all of it is taken for {' and '.join(shares)}; if that is wrong, keep the clutter")
        values = np.require(self.values, np.result_type(self.values, np.float32).newbyteorder("="), ["C", "W"])
        checkpoint()
        if self.clutter is not None:
            np.copyto(values, np.nan, where=self.clutter > 0)
        if inside is not None:
            np.copyto(values, np.nan, where=~inside)
        extent = unmarked_extent(np.isnan(values))
        checkpoint()
        filled = fill_gaps(values, tuple(slice(*span) for span in extent))
        return values, Origin(shares, self.colour_map, filled, extent)
