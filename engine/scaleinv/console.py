"""Lets messages through a stream that lacks some of their characters, as a pipe on Windows does."""

import codecs
import io
import sys

SPELLINGS = {"−": "-", "→": "->", "≤": "<=", "≥": ">=", "≈": "~", "…": "...", "×": "x", "τ": "tau", "Ψ": "Psi"}


def spell_out_what_streams_lack() -> None:
    codecs.register_error("scaleinv", _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="scaleinv")


def _spelled(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(SPELLINGS.get(c) or ascii(c)[1:-1] for c in error.object[error.start : error.end]), error.end
