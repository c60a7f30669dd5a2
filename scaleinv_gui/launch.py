"""The `scaleinv` command: the window, unless the first argument names another command."""

import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

COMMANDS = ("analyze", "report", "export", "figure", "generate", "map", "reconstruct")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    mistyped = bool(arguments) and get_close_matches(arguments[0], COMMANDS) and not Path(arguments[0]).exists()
    if mistyped or (arguments and (arguments[0] in COMMANDS or any(word.startswith("-") for word in arguments))):
        from scaleinv.cli import main as run_command

        return run_command(arguments)

    # Idle BLAS threads spin, and would take the core that the window needs.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")
    from scaleinv_gui.app.desktop import why_no_window

    if problem := why_no_window():
        print(f"scaleinv: {problem}", file=sys.stderr)
        return 1
    from scaleinv_gui.app.application import run

    return run(arguments)
