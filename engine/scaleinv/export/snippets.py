"""Python and shell text that repeats what a panel shows."""

import json
import os
import shlex
from pathlib import Path
from typing import Any

import xxhash
from platformdirs import user_data_path

from scaleinv import features
from scaleinv.compute.runner import tick
from scaleinv.compute.study import Study
from scaleinv.export.shells import for_powershell, survives_powershell
from scaleinv.model.document import Document
from scaleinv.model.objects import is_found, with_objects
from scaleinv.model.opening import open_paths
from scaleinv.model.options import option_flag, option_text
from scaleinv.model.project import SUFFIX, Project, save_project
from scaleinv.model.sample import Entry
from scaleinv.model.settings import Settings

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


def as_command(document: Document, panel: str, windows: bool = os.name == "nt") -> str:
    """For PowerShell on Windows, and for a POSIX shell elsewhere."""
    words = _words(panel, *_recipe(document, panel))
    if not windows:
        return shlex.join(words)
    return for_powershell(words if all(map(survives_powershell, words)) else _words(panel, [_saved(document)], {}, {}))


def _words(panel: str, paths: list[str], settings: dict[str, Any], shown: dict[str, Any]) -> list[str]:
    words = ["scaleinv", "export", panel, *paths, "--out", f"{panel}.csv"]
    for name, value in settings.items():
        words.append(option_flag(name) + ("" if value is True else f"={option_text(value)}"))
    for name, value in shown.items():
        words += ["--show", f"{name}={value if isinstance(value, str) else json.dumps(value)}"]
    return words


def _recipe(document: Document, panel: str) -> tuple[list[str], dict[str, Any], dict[str, Any]]:
    """Paths with the settings and controls that differ from the defaults; or else a project that holds it all."""
    declared, selected = features.panel(panel), document.selected_sample
    samples = Study.from_document(document).samples
    image_is_named = not declared.selects or selected is None or selected in samples
    controls = vars(document.controls_of(declared.controls))
    # The window holds a control within its reach, where a script is refused.
    reaches = declared.reaches(Study.from_document(document))
    shown = {name: value for name, value in controls.items() if value != getattr(declared.controls, name)}
    shown |= {name: min(max(shown[name], low), high) for name, (low, high) in reaches.items() if name in shown}
    plain = document.settings.wavelet != "saved" and not (document.pins and declared.compares)
    paths = _paths(document) if image_is_named and plain else None
    if paths is None:
        return [_saved(document)], {}, {}
    settings = {name: value for name, value in vars(document.settings).items() if value != getattr(Settings, name)}
    if "threshold" in settings:  # given alone, it would be put to use
        settings["count"] = document.settings.count
    return paths, settings, shown | ({"image": samples.index(selected)} if declared.selects and selected else {})


def _saved(document: Document) -> str:
    path = user_data_path("scaleinv") / "copied" / f"{xxhash.xxh3_64_hexdigest(ascii(document).encode())}{SUFFIX}"
    save_project(path, Project(document))
    return str(path)


def _opened(paths: list[str], settings: Settings) -> tuple[Entry, ...]:
    return with_objects(Document(tuple(open_paths(paths)), settings=settings), lambda *_: tick()).entries


def _paths(document: Document) -> list[str] | None:
    """A folder, or a few files, that open as exactly the ticked images."""
    ticked = document.ticked
    if any(entry.image.made_from or (entry.sample.region and not is_found(entry)) for entry in ticked):
        return None
    names = list(dict.fromkeys(entry.image.path for entry in ticked))
    if len({Path(name).anchor for name in names}) > 1:
        return None
    folder = Path(os.path.commonpath(names))
    nearby = all(len(Path(name).parts) - len(folder.parts) <= 3 for name in names) and len(folder.parts) > 2
    for paths, short in (([str(folder)], nearby), (names, len(names) <= MOST_PATHS)):
        if short and _opened(paths, document.settings) == ticked:
            return paths
    return None
