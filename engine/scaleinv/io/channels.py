"""Channels that have names: the signals of a scan, and the stains of a micrograph."""

import re
from dataclasses import dataclass

from scaleinv.io.raster import Raster

PRIMARIES = ("red", "green", "blue")
# CIELAB's axes, by the names that the Channel setting takes.
OPPONENT = {"lightness": "L*", "red-green": "a*", "blue-yellow": "b*"}
CHROMATIC = ("red-green", "blue-yellow")
NOT_HEIGHTS = "not heights"  # in the description of a scan's other signals
HEIGHTS = "heights"
# Many signals are recorded in units of length, so only their names tell them from heights.
OTHER_SIGNAL = re.compile(
    r"amplit|deflect|error|phase|friction|lateral|deformation|indentation|adhesion|dissipation|current|potential"
    r"|intensity|^[xy][ _-]?sens",
    re.I,
)


@dataclass(frozen=True)
class NamedChannels(Raster):
    """Planes that can be chosen by name as well as by number."""

    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Signal(Raster):
    """One signal of a scan. Each is a page of its file, since they can differ in size."""

    name: str = ""
    is_height: bool = True
    offered: tuple[str, ...] = ()  # the names of all the file's signals


def same_name(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()


def is_a_name(channel: str) -> bool:
    """Whether only an image that has this channel can answer to it. A grey one ignores the rest."""
    return channel != "luminance" and channel not in PRIMARIES and not channel.isdecimal()


def is_chosen(name: str, is_height: bool, channel: str) -> bool:
    """Whether the Channel setting asks for this signal. Like a grey image, heights ignore a colour or a number."""
    return same_name(name, channel) or (is_height and not is_a_name(channel))
