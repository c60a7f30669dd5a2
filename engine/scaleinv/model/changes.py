"""Noticing that a document's files have been replaced or deleted, and taking them as they are now."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from scaleinv import io
from scaleinv.model.document import Document
from scaleinv.model.image import Image, Stamp, printable
from scaleinv.model.locating import MISSING_FILE, carried, reopened
from scaleinv.model.region import Region
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.settings import SIZES, Settings

MOST_NAMED = 3
NO_REGION = Region(problem="this page is new, so it has no region yet")


@dataclass(frozen=True)
class Changes:
    paths: Sequence[str] = ()
    gone: frozenset[str] = frozenset()  # of those paths
    samples: Mapping[Sample, Sample] = field(default_factory=dict)  # what each has become
    pages: Mapping[str, Sequence[Image]] = field(default_factory=dict)  # all that each changed file now holds
    wavelets: Mapping[str, Stamp] = field(default_factory=dict)  # of every wavelet file, changed or not

    @property
    def described(self) -> str:
        changed, gone = ([path for path in self.paths if (path in self.gone) == wanted] for wanted in (False, True))
        parts = ((changed, "has changed on disk", "have changed on disk"), (gone, "is missing", "are missing"))
        return "; ".join(f"{_named(paths)} {many if paths[1:] else one}" for paths, one, many in parts if paths)

    def applied(self, document: Document) -> Document:
        """Rows keep their places, and so their ticks. The new pages of a stack come last."""
        if not any(sample in self.samples for sample in (document.all_samples if self.samples else ())):
            return document
        document = document.with_samples(lambda sample: self.samples.get(sample, sample))
        rows: dict[str, list[int]] = {}
        for place, entry in enumerate(document.entries):
            if entry.image.path in self.pages:
                rows.setdefault(entry.image.path, []).append(place)
        entries, unticked = list(document.entries), set(document.unticked)
        for path, places in rows.items():
            last, start = max((entries[place] for place in places), key=lambda one: one.image.page), len(entries)
            region = last.sample.region
            if region and (region.bounds or region.problem):  # only a plain mask is known to fit any page
                region = NO_REGION
            labels = replace(last.labels, region="")
            entries += [Entry(Sample(image, region), labels) for image in self.pages[path][last.image.page + 1 :]]
            if unticked.issuperset(places):
                unticked.update(range(start, len(entries)))
        return replace(document, entries=tuple(entries), unticked=frozenset(unticked))


def find_changes(document: Document, wavelets: Mapping[str, Stamp], tick: Callable[[], None] = lambda: None) -> Changes:
    """Each file's stamp is looked at once, and only those that differ are read. `wavelets` are the last stamps seen."""
    stamp_of, reloaded = cache(io.stamp), cache(Region.reloaded)
    pages: dict[str, list[Image]] = {}
    image_now = cache(lambda image: reopened(image, image.path, pages))  # so that its regions share one reading
    samples, changed = {}, {}
    for sample in document.all_samples:
        tick()
        image, region, now = sample.image, sample.region, sample
        expected = (0, 0) if image.problem == MISSING_FILE else image.stamp
        if region and region.mask_path and stamp_of(region.mask_path) != region.stamp:
            now, changed[region.mask_path] = Sample(image, reloaded(region)), stamp_of(region.mask_path)
        if not image.made_from and stamp_of(image.path) != expected and not _still_unusable(image, image_now(image)):
            now, changed[image.path] = carried(now, image_now(image)), stamp_of(image.path)
        if now is not sample:
            samples[sample] = now
    files = (document.settings.wavelet_file, *(pin.settings.wavelet_file for pin in document.pins))
    stamps = {path: stamp_of(path) for path in files if path}
    changed |= {path: stamp for path, stamp in stamps.items() if wavelets.get(path, stamp) != stamp}
    gone = frozenset(path for path, stamp in changed.items() if stamp == (0, 0))
    return Changes(list(changed), gone, samples, pages, stamps)


def moved_along(document: Document, old: Path, new: Path) -> Document:
    """Files that vanished with the folder `old` are taken from the same places relative to `new`."""

    @cache
    def moved(path: str) -> str:
        with suppress(ValueError):  # on another drive
            there = os.path.normpath(new / os.path.relpath(path, old))
            if io.stamp(path) == (0, 0) != io.stamp(there):
                return there
        return path

    pages: dict[str, list[Image]] = {}
    image_now = cache(lambda image: reopened(image, moved(image.path), pages))

    def sample_now(sample: Sample) -> Sample:
        image, region = sample.image, sample.region
        if region and region.mask_path and moved(region.mask_path) != region.mask_path:
            sample = Sample(image, replace(region, mask_path=moved(region.mask_path)).reloaded())
        return sample if image.made_from or moved(image.path) == image.path else carried(sample, image_now(image))

    def settings_now(settings: Settings) -> Settings:
        return replace(settings, wavelet=moved(settings.wavelet_file)) if settings.wavelet_file else settings

    document = document.with_samples(sample_now)
    pins = tuple(replace(pin, settings=settings_now(pin.settings)) for pin in document.pins)
    return replace(document, settings=settings_now(document.settings), pins=pins)


def _still_unusable(old: Image, new: Image) -> bool:
    """A log that grows among the images, or an export that is made again, must not restart the work."""
    if MISSING_FILE in (old.problem, new.problem):
        return old.problem == new.problem
    return all(one.problem or (min(one.shape) < SIZES[0] and not one.page_name) for one in (old, new))


def _named(paths: Sequence[str]) -> str:
    names = ", ".join(printable(Path(path).name) for path in paths[:MOST_NAMED])
    return f"{names} and {len(paths) - MOST_NAMED:,} more" if paths[MOST_NAMED:] else names
