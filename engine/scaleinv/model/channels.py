"""Which signals of a scan are measured: its heights, or the one that the Channel setting names."""

from collections.abc import Sequence

from scaleinv.io.channels import HEIGHTS, NOT_HEIGHTS, OPPONENT, is_chosen
from scaleinv.model.image import Image
from scaleinv.model.sample import Entries, Entry


class EntriesInChannel(Entries):
    """They keep those that they were chosen from, so that another channel can be chosen later."""

    offered: Sequence[Entry]
    channel: str


def in_channel(entries: Sequence[Entry], channel: str) -> Entries:
    """Without the signals that are not asked for. A file with none that is keeps one, to be skipped with the reason."""
    if isinstance(entries, EntriesInChannel):
        if entries.channel == channel:
            return entries
        entries = entries.offered
    signals = [entry.sample.image for entry in entries if entry.sample.image.channel]
    represented = {image.path for image in signals if is_measured(image, channel)}
    kept = []
    for entry in entries:
        if not entry.sample.image.channel or is_measured(entry.image, channel):
            kept.append(entry)
        elif entry.image.path not in represented:
            represented.add(entry.image.path)
            kept.append(entry)
    chosen = EntriesInChannel(kept)
    chosen.offered, chosen.channel = entries, channel
    return chosen


def is_measured(image: Image, channel: str) -> bool:
    is_signal = bool(image.channel) and HEIGHTS in image.kind
    return not is_signal or is_chosen(image.channel, NOT_HEIGHTS not in image.kind, channel)


def measured_channel(image: Image, channel: str) -> str:
    """Its name for a table. A grey image ignores a colour or a number."""
    return image.channel or ("luminance" if "grey" in image.kind and channel not in OPPONENT else channel)


def offered(entries: Sequence[Entry]) -> Sequence[Entry]:
    """With the signals that are not measured."""
    return entries.offered if isinstance(entries, EntriesInChannel) else entries
