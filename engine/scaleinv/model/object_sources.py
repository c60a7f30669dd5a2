"""In which picture each image's objects are found: itself, another of its channels, or that channel's own file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from scaleinv.io.channels import OPPONENT, PRIMARIES, is_a_name, same_name
from scaleinv.model.image import Image

WORD = re.compile(r"[^\W\d_]+\d*|\d+")
MOST_CHANNELS = 6  # more files than this that differ in one word are wells or frames


@dataclass(frozen=True)
class Source:
    image: Image
    channel: str
    problem: str = ""


def sources(images: Collection[Image], measured: str, channel: str | None) -> dict[Image, Source]:
    """A file that only shows where the objects of others are is not measured, and its problem says so."""
    if channel is None:
        return {image: Source(image, measured) for image in images}
    signals = {(one.path, one.position): one for one in images if one.channel and same_name(one.channel, channel)}
    guides: dict[tuple[object, ...], list[Image]] = defaultdict(list)
    for image in images:
        for word, rest in _words(image):
            if _names_channel(word, channel) and (is_a_name(channel) or _is_grey(image)):
                guides[rest].append(image)
    named = {image for group in guides.values() for image in group}
    found, served = {}, {}
    for image in images:
        partners = [one for _, rest in _words(image) for one in guides.get(rest, ())]
        if signal := signals.get((image.path, image.position)):
            found[image] = Source(signal, channel)
        elif image in named:
            found[image] = Source(image, "luminance")
        elif partners:
            found[image] = _partner(image, partners, channel)
            served[partners[0]] = image
        elif _is_grey(image) and channel != "luminance":
            problem = f"it has no channel {channel} to find objects in, and no such file of the same field is open"
            found[image] = Source(image, channel, problem)
        else:
            found[image] = Source(image, channel)
    for guide, image in served.items():
        found[guide] = Source(guide, channel, f"its objects are measured in {image.name}")
    return found


def own_channels(images: Collection[Image]) -> dict[str, str]:
    """Those that any of the images has, besides luminance, with their words. A signal keeps its own spelling."""
    kinds = {image.kind: image for image in images}.values()
    channels = {image.channel: image.channel for image in images if image.channel}
    if any(image.has_colour for image in kinds):
        channels |= {name: name.capitalize() for name in PRIMARIES}
        channels |= {name: f"{name.capitalize().replace('-', '–')} ({axis})" for name, axis in OPPONENT.items()}
    count = max((image.channel_count for image in kinds), default=1)
    return channels | {str(number): str(number) for number in range(1, count + 1) if count > 1}


def channels_offered(images: Collection[Image]) -> dict[str, str]:
    """Their own channels, and the words in which a few files' names differ."""
    words = defaultdict(set)
    for image in images:
        for word, rest in _words(image):
            words[rest].add(word)
    differing = {word for group in words.values() if 1 < len(group) <= MOST_CHANNELS for word in group}
    own = own_channels(images)
    return own | {word: word for word in sorted(differing) if not word.isdecimal() and word not in own}


def _partner(image: Image, partners: list[Image], channel: str) -> Source:
    first, *others = partners
    if others:
        return Source(image, channel, f"both {first.name} and {others[0].name} could hold its objects")
    if first.shape != image.shape and not first.problem:
        return Source(image, channel, f"{first.name}, in which its objects are to be found, has another size")
    return Source(first, "luminance")


def _words(image: Image) -> Iterator[tuple[str, tuple[object, ...]]]:
    """Each word of its name, with all else that tells which field it shows."""
    if not image.made_from:
        path = Path(image.path)
        stem = path.stem.casefold()
        for word in WORD.finditer(stem):
            yield word[0], (path.parent, stem[: word.start()], stem[word.end() :], image.page)


def _names_channel(word: str, channel: str) -> bool:
    if channel.isdecimal():
        return bool(re.fullmatch(rf"(c|ch|channel|w)0*{int(channel)}", word))
    return same_name(word, channel)


def _is_grey(image: Image) -> bool:
    return "grey" in image.kind
