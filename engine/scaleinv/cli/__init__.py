"""The commands that need no display."""

import re
import sys
import warnings
from collections.abc import Sequence

from scaleinv.cli.parser import command_parser
from scaleinv.cli.running import tell
from scaleinv.console import spell_out_what_streams_lack
from scaleinv.errors import ScaleinvError
from scaleinv.figures.fonts import MissingLetters


def main(arguments: Sequence[str] | None = None) -> int:
    spell_out_what_streams_lack()
    words = list(sys.argv[1:] if arguments is None else arguments)
    for at in reversed(range(len(words) - 1)):
        # argparse would take a range such as -2:4, or a list such as -1,0, for an option.
        if re.fullmatch(r"--[\w-]+", words[at]) and re.match(r"-[\d.]", words[at + 1]):
            words[at : at + 2] = ["=".join(words[at : at + 2])]
    options = command_parser().parse_args(words)
    try:
        with warnings.catch_warnings(action="default", category=MissingLetters):
            warnings.showwarning = lambda message, *_, **__: tell(str(message))
            options.run(options)
    except ScaleinvError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory")
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    return 0


def _fail(message: str, status: int = 1) -> int:
    tell(f"scaleinv: {message}")
    return status
