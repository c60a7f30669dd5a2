"""Errors whose message is written for the user."""

from collections.abc import Callable


class ScaleinvError(ValueError):
    """Something the user can put right; the message is one plain line."""


class ImageError(ScaleinvError):
    """One image cannot be used. It is skipped with this reason and the rest go on."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


# Called with (what, done, total); a total of 0 only asks whether to go on. It raises Cancelled to stop.
Progress = Callable[[str, int, int], None]
