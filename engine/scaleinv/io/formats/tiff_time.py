"""When each frame of an ImageJ or OME stack was taken."""

import math
from itertools import pairwise
from xml.etree.ElementTree import Element

from tifffile import TiffFile

from scaleinv.io.formats.tiff_layout import TiffImage, ome_images

SECONDS = {
    "ps": 1e-12,
    "ns": 1e-9,
    **dict.fromkeys(("us", "µs", "μs", "\\u00b5s", "usec", "µsec"), 1e-6),
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 1e-3),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600.0),
    **dict.fromkeys(("d", "day", "days"), 86400.0),
}


def frame_seconds(tiff: TiffFile, images: list[TiffImage]) -> list[float | None]:
    """Since the first frame, for each image. A frame's own time stamp comes before the stack's interval."""
    fields, ome = tiff.imagej_metadata or {}, ome_images(tiff)
    imagej = _seconds(fields.get("finterval"), fields.get("tunit", "s"))
    intervals = [_seconds(one.get("TimeIncrement"), one.get("TimeIncrementUnit", "s")) for one in ome]
    stamps = [_stamps(one) for one in ome]

    def seconds(image: TiffImage) -> float | None:
        frame = dict(image.position).get("frame")
        if frame is None:
            return None
        if ome and frame < len(stamps[image.series]):
            return stamps[image.series][frame]
        interval = intervals[image.series] if ome else imagej
        return frame * interval if 0 < interval < math.inf else None

    return [seconds(image) for image in images]


def _stamps(pixels: Element) -> list[float]:
    """Of each frame's first plane; none unless all frames have one, in rising order."""
    first: dict[str, float] = {}
    for plane in pixels.findall("{*}Plane"):
        frame, time = plane.get("TheT", ""), _seconds(plane.get("DeltaT"), plane.get("DeltaTUnit", "s"))
        if math.isfinite(time):
            first[frame] = min(time, first.get(frame, time))
    times = [first.get(str(frame), math.nan) for frame in range(len(first))]
    rising = all(earlier < later for earlier, later in pairwise(times))
    return [time - times[0] for time in times] if rising and str(len(times)) == pixels.get("SizeT") else []


def _seconds(value: object, unit: object) -> float:
    try:
        return float(str(value)) * SECONDS.get(str(unit).strip().lower(), math.nan)
    except ValueError:
        return math.nan
