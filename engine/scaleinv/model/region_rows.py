"""Changes to the regions of a document. An image has one row for each of its regions, or one for the whole of it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count, product
from typing import TypeAlias

from scaleinv.model.composition import SampleName
from scaleinv.model.document import Document, Pin
from scaleinv.model.image import Image
from scaleinv.model.region import Region
from scaleinv.model.sample import Entry, Sample

Named: TypeAlias = tuple[str, Sample]


def named(image: Image, regions: Iterable[tuple[str, Region | None]]) -> list[Named]:
    """Their keys are worked out here, so that the window's thread does not have to."""
    samples = [(name, Sample(image, region)) for name, region in regions]
    for _, sample in samples:
        _ = sample.identity, sample.shape
    return samples


def tiles(shape: tuple[int, int], side: int) -> list[tuple[str, Region]]:
    """Whole squares from the top left corner, named by row and column."""
    return [
        (f"r{row + 1}c{column + 1}", Region.rectangle(column * side, row * side, (column + 1) * side, (row + 1) * side))
        for row, column in product(range(shape[0] // side), range(shape[1] // side))
    ]


def with_regions(document: Document, regions: Mapping[Image, Sequence[Named]]) -> Document:
    """These take the place of any regions that their images have."""
    done: set[Image] = set()
    ticked = {entry.image for entry in document.ticked}
    unticked = frozenset(k for k in document.unticked if _is_whole_or_unused(document.entries[k], regions, ticked))

    def rows(place: int, entry: Entry) -> list[Entry]:
        if entry.image not in regions:
            return [entry]
        # An image that is listed whole in two groups stays in both.
        if entry.sample.region and entry.image in done:
            return []
        done.add(entry.image)
        return [_row(entry, *one) for one in regions[entry.image]]

    return _rewritten(replace(document, unticked=unticked), rows)


def with_region_added(document: Document, region: Region, shown: Image, images: Collection[Image]) -> Document:
    """It has the same new name in all of them, and is selected in the one shown."""
    own = {place: entry for place, entry in enumerate(document.entries) if entry.image in images}
    names = {entry.labels.region for entry in own.values()}
    name = next(str(number) for number in count(1) if str(number) not in names)
    having = {entry.image for entry in own.values() if entry.sample.region == region}
    last = {entry.image: place for place, entry in own.items() if entry.image not in having}

    def rows(place: int, entry: Entry) -> list[Entry]:
        if last.get(entry.image) != place:
            return [entry]
        new, old = _row(entry, name, Sample(entry.image, region)), entry.sample.region
        return [entry, new] if old and (old.found_by or not old.problem) else [new]

    changed = _rewritten(document, rows).with_selected(Sample(shown, region))
    return replace(changed, unticked=changed.unticked - {changed.selected})


def without_regions(document: Document, unwanted: Callable[[Entry], bool]) -> Document:
    """An image that loses its last region is analysed whole."""
    kept = {entry.image for entry in document.entries if not (entry.sample.region and unwanted(entry))}

    def rows(place: int, entry: Entry) -> list[Entry]:
        if not (entry.sample.region and unwanted(entry)):
            return [entry]
        if entry.image in kept:
            return []
        kept.add(entry.image)
        return [_row(entry, "", Sample(entry.image))]

    return _rewritten(document, rows)


def with_rows_changed(
    document: Document, chosen: Callable[[Entry], bool], change: Callable[[Entry], Entry]
) -> Document:
    return replace(document, entries=tuple(change(entry) if chosen(entry) else entry for entry in document.entries))


def with_names_followed(document: Document, before: Document) -> Document:
    """Where regions have been renamed since `before`, so are they in the pins and panes that hold them."""
    if document.entries is before.entries or len(document.entries) != len(before.entries):
        return document
    names = {
        (old.sample, old.labels.region): new.labels.region
        for old, new in zip(before.entries, document.entries, strict=True)
        if old.labels.region != new.labels.region and old.sample == new.sample
    }
    if not names:
        return document

    def renamed(entries: Sequence[Entry]) -> tuple[Entry, ...]:
        return tuple(
            _row(one, names.get((one.sample, one.labels.region), one.labels.region), one.sample) for one in entries
        )

    def pin_now(pin: Pin) -> Pin:
        # It may still hold another region of the new name, which the set has lost.
        entries = renamed(pin.entries)
        distinct = len(set(map(SampleName.of, entries))) >= len(set(map(SampleName.of, pin.entries)))
        return replace(pin, entries=entries) if distinct else pin

    pins = tuple(map(pin_now, document.pins))
    sets: dict[int | None, tuple[Sequence[Entry], Sequence[Entry]]] = {None: (before.entries, document.entries)}
    sets |= {old.number: (old.entries, new.entries) for old, new in zip(document.pins, pins, strict=True)}
    followed = {
        (SampleName.of(old), number): SampleName.of(new)
        for number, (olds, news) in sets.items()
        for old, new in zip(olds, news, strict=True)
        if old.sample == new.sample
    }
    figures = (one.with_images(lambda image, pin: followed.get((image, pin), image)) for one in document.compositions)
    return replace(document, pins=pins, compositions=tuple(figures))


def _is_whole_or_unused(entry: Entry, changed: Collection[Image], ticked: Collection[Image]) -> bool:
    """One unticked region must not untick all those that replace it."""
    return entry.image not in changed or entry.image not in ticked or not entry.sample.region


def _row(like: Entry, name: str, sample: Sample) -> Entry:
    return Entry(sample, replace(like.labels, region=name))


def _rewritten(document: Document, rows: Callable[[int, Entry], list[Entry]]) -> Document:
    """Each row gives way to any number, which take over its tick. The selection stays on its image."""
    entries: list[Entry] = []
    unticked: set[int] = set()
    places: dict[Image, list[int]] = defaultdict(list)
    selected = None
    for place, entry in enumerate(document.entries):
        if place == document.selected:
            selected = entry.image, len(entries)
        start = len(entries)
        entries += rows(place, entry)
        places[entry.image] += range(start, len(entries))
        if place in document.unticked:
            unticked.update(range(start, len(entries)))
    nearest = min(places[selected[0]], key=lambda place: abs(place - selected[1])) if selected else None
    return replace(document, entries=tuple(entries), unticked=frozenset(unticked), selected=nearest)
