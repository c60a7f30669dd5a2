"""Keeping a document's rows in step with its rule for finding objects. Each object notes what it was found by."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.maths.scene.objects import SMALL_SHARE, Rule, find_objects
from scaleinv.memory import MEMORY, key_of
from scaleinv.model.document import Document, Edit
from scaleinv.model.image import Image
from scaleinv.model.object_sources import Source, sources
from scaleinv.model.preparation import Reading
from scaleinv.model.region import Region
from scaleinv.model.region_rows import named, without_regions
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.settings import Settings

MOST_OBJECTS = 50_000  # in one image


@dataclass(frozen=True)
class Search:
    source: Source
    rule: Rule
    finds_clutter: bool
    stamp: tuple[int, int]  # of the measured file

    @property
    def key(self) -> str:
        """It names no folder, so that it outlasts a move."""
        source, image = self.source, self.source.image
        read = image.name, image.stamp, image.problem, source.channel, source.problem, self.finds_clutter
        return key_of(read, self.stamp, tuple(vars(self.rule).values()))[:12]


def is_found(entry: Entry) -> bool:
    return bool(entry.sample.region and entry.sample.region.found_by)


def without_objects(document: Document) -> Document:
    """As it is once the rule is off. An object's tick does not pass to its whole image."""
    if document.settings.objects or not any(map(is_found, document.entries)):
        return document
    used = {entry.image for entry in document.ticked}
    rows = document.entries
    unticked = frozenset(k for k in document.unticked if not (is_found(rows[k]) and rows[k].image in used))
    return without_regions(replace(document, unticked=unticked), is_found)


def same_rule(one: Settings, other: Settings) -> bool:
    names = (*(name for name in vars(one) if name.startswith("objects")), "channel", "as_recorded", "keep_clutter")
    return all(getattr(one, name) == getattr(other, name) for name in names)


def searches_due(document: Document) -> dict[Image, Search]:
    """For the ticked images whose rows are not those of the rule. It reads no file."""
    settings = document.settings
    if not settings.objects:
        return {}
    keys: dict[Image, set[str]] = defaultdict(set)
    for entry in document.entries:
        keys[entry.image].add(entry.sample.region.found_by if entry.sample.region else "")
    found_in, rule = sources(keys, settings.channel, settings.objects_channel), _rule(settings)
    finds_clutter = not (settings.as_recorded or settings.keep_clutter)
    images = (image for image in dict.fromkeys(entry.image for entry in document.ticked) if not image.problem)
    searches = {image: Search(found_in[image], rule, finds_clutter, image.stamp) for image in images}
    return {image: search for image, search in searches.items() if keys[image] - {""} != {search.key}}


def finding(searches: Mapping[Image, Search], progress: Callable[[str, int, int], None]) -> Edit:
    """Reads the images. The edit itself is quick."""
    found = {}
    for done, (image, search) in enumerate(searches.items(), 1):
        regions = MEMORY.remember(key_of(Search, search), lambda search=search: _regions(search))  # type: ignore[misc]
        found[image] = [sample for _, sample in named(image, (("", region) for region in regions))]
        progress("Finding objects", done, len(searches))
    return lambda document: _with_found(document, found) if found else document


def with_objects(document: Document, progress: Callable[[str, int, int], None]) -> Document:
    return finding(searches_due(document), progress)(without_objects(document))


def rule_in_words(settings: Settings) -> str:
    if not settings.objects:
        return ""
    rule, channel = _rule(settings), f" in channel {settings.objects_channel}" if settings.objects_channel else ""
    otsu = "by Otsu's threshold" + ("" if rule.as_lit else ", after a polynomial correction of the lighting")
    threshold = otsu if rule.level is None else f"at the grey level {rule.level:g}"
    split = "" if rule.joined else ", and split by a watershed"
    small = f"{SMALL_SHARE:.0%} of the typical area" if rule.smallest is None else f"{rule.smallest:g} pixels"
    border = "" if rule.at_border else " or at the border"
    found = f"{settings.objects.capitalize()} objects were found{channel} {threshold}{split}."
    return f"{found} Those under {small}{border} were dropped."


def _rule(settings: Settings) -> Rule:
    return Rule(
        settings.objects == "dark",
        settings.objects_level,
        settings.objects_as_lit,
        settings.objects_joined,
        settings.objects_smallest,
        settings.objects_at_border,
    )


def _regions(search: Search) -> list[Region]:
    """In reading order; or one that says why there are none."""
    from scipy import ndimage

    source, key = search.source, search.key
    if source.problem:
        return [Region(problem=source.problem, found_by=key)]
    try:
        scene = Reading(source.channel, False, search.finds_clutter, search.finds_clutter).shared_scene(source.image)
    except ImageError as error:
        return [Region(problem=f"no objects can be found in {source.image.name}: {error}", found_by=key)]
    values = scene.values if scene.clutter is None else np.where(scene.clutter, np.float32("nan"), scene.values)
    labels = find_objects(values, search.rule)
    boxes = [(label, box) for label, box in enumerate(ndimage.find_objects(labels), 1) if box]
    if not 0 < len(boxes) <= MOST_OBJECTS:
        problem = f"it has over {MOST_OBJECTS:,} objects" if boxes else "no objects were found in it"
        return [Region(problem=problem, found_by=key)]
    boxes.sort(key=lambda one: (one[1][0].start, one[1][1].start))
    return [Region.found(labels[box] == label, box[1].start, box[0].start, key) for label, box in boxes]


def _with_found(document: Document, found: Mapping[Image, Sequence[Sample]]) -> Document:
    """An image's first objects replace its regions. Those drawn since then stay."""
    places: dict[Image, list[int]] = defaultdict(list)
    for place, entry in enumerate(document.entries):
        places[entry.image].append(place)
    rows: list[tuple[Entry, bool]] = []
    selected = None
    for place, entry in enumerate(document.entries):
        own = places[entry.image]
        if entry.image not in found:
            selected = len(rows) if place == document.selected else selected
            rows.append((entry, place not in document.unticked))
        elif place == own[0]:
            new = _rows([(document.entries[k], k not in document.unticked) for k in own], found[entry.image])
            if document.selected in own:
                selected = len(rows) + next((k for k, (_, ticked) in enumerate(new) if ticked), 0)
            rows += new
    unticked = frozenset(place for place, (_, ticked) in enumerate(rows) if not ticked)
    return replace(document, entries=tuple(entry for entry, _ in rows), unticked=unticked, selected=selected)


def _rows(old: Sequence[tuple[Entry, bool]], samples: Sequence[Sample]) -> list[tuple[Entry, bool]]:
    """With their ticks. An object that lies mostly where unticked ones lay is unticked too."""
    image, objects = samples[0].image, [row for row in old if is_found(row[0])]
    drawn = [row for row in old if objects and row[0].sample.region and not is_found(row[0])]
    same = {entry.sample.region.geometry: entry.labels for entry, _ in objects if entry.sample.region}
    geometries = [sample.region.geometry for sample in samples if sample.region]
    unchanged = same.keys() == set(geometries)  # as after a copy of the files, which must lose no label
    refused = np.zeros(image.shape, bool)
    for entry, ticked in objects:
        if not ticked and entry.sample.region and entry.sample.cut and entry.sample.region.fits(image.shape):
            refused[entry.sample.cut] |= entry.sample.region.inside(image.shape)
    any_refused, taken = refused.any(), {entry.labels.region for entry, _ in drawn}
    names, rows = (str(number) for number in count(1) if str(number) not in taken), []
    for sample, geometry in zip(samples, geometries, strict=True):
        labels = same[geometry] if unchanged else replace(old[0][0].labels, region=next(names) if sample.cut else "")
        ticked = True
        if any_refused and sample.region and sample.cut:
            ticked = bool(refused[sample.cut][sample.region.inside(image.shape)].mean() <= 0.5)
        rows.append((Entry(sample, labels), ticked))
    return rows + drawn
