"""Python and shell text that repeats what a panel shows."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

import xxhash
from platformdirs import user_data_path

from scaleinv.document import Document
from scaleinv.project import SUFFIX, Project, save_project
from scaleinv.settings import Settings
from scaleinv.sources import open_paths
from scaleinv.views import view
from scaleinv.views.view import Focus

MOST_PATHS = 40


def as_python(document: Document, panel: str) -> str:
    paths, settings, shown = _recipe(document, panel)
    options, controls = ("".join(f", {name}={value!r}" for name, value in part.items()) for part in (settings, shown))
    return (
        "import scaleinv\n\n"
        f"analysis = scaleinv.Analysis({paths!r}{options})\n"
        f"print(analysis.figure({panel!r}{controls}).note)\n"
        f"analysis.export({panel!r}, {f'{panel}.csv'!r}{controls})\n"
    )


def as_command(document: Document, panel: str) -> str:
    paths, settings, shown = _recipe(document, panel)
    words = ["scaleinv", "export", panel, *paths, "--out", f"{panel}.csv"]
    for name, value in settings.items():
        text = ":".join(map(str, value)) if isinstance(value, tuple) else value
        words.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={text}"))
    for name, value in shown.items():
        words += ["--show", f"{name}={value if isinstance(value, str) else json.dumps(value)}"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _recipe(document: Document, panel: str) -> tuple[list[str], dict[str, Any], dict[str, Any]]:
    """Paths with the settings and controls that differ from the defaults; or else a project that holds it all."""
    focus, ticked, reads = document.focus, document.ticked, view(panel).reads
    image_is_named = "image" not in reads or focus.image is None or focus.image in ticked
    paths = _paths(document) if image_is_named and document.settings.wavelet != "saved" else None
    if paths is None:
        name = xxhash.xxh3_64_hexdigest(ascii(document).encode())
        path = user_data_path("scaleinv") / "copied" / f"{name}{SUFFIX}"
        save_project(path, Project(document))
        return [str(path)], {}, {}
    settings = {name: value for name, value in vars(document.settings).items() if value != getattr(Settings(), name)}
    shown = {name: getattr(focus, name) for name in reads if getattr(focus, name) != getattr(Focus(), name)}
    if "image" in shown:
        shown["image"] = ticked.index(shown["image"])
    return paths, settings, shown


def _paths(document: Document) -> list[str] | None:
    """A folder, or a few files, that open as exactly the ticked images."""
    ticked = document.ticked
    if any(source.made_from or source.region for source in ticked):
        return None
    names = list(dict.fromkeys(source.path for source in ticked))
    if len({Path(name).anchor for name in names}) > 1:
        return None
    folder = Path(os.path.commonpath(names))
    nearby = all(len(Path(name).parts) - len(folder.parts) <= 3 for name in names) and len(folder.parts) > 2
    for paths in [[str(folder)]] * nearby + [names] * (len(names) <= MOST_PATHS):
        if tuple(open_paths(paths)) == ticked:
            return paths
    return None
