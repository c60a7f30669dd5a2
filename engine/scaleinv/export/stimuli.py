"""A batch of stimuli as PNG files, with a table of what was asked and what each file measures."""

import csv
import io
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import IO, Any

from scaleinv.compute.runner import report, tick
from scaleinv.errors import ScaleinvError
from scaleinv.export.tables import csv_cell
from scaleinv.features.stimuli.making import Photograph, make, shape_of
from scaleinv.features.stimuli.measuring import cautions, measured
from scaleinv.features.stimuli.stimulus import COMMON, MOST_PIXELS, Stimulus, exponent_for
from scaleinv.io.atomic import Writer, check_writable, write_together
from scaleinv.maths.images.display import Shown
from scaleinv.model.options import require
from scaleinv.version import VERSION

Row = dict[str, Any]


def write_stimuli(folder: Path, stimuli: Sequence[Stimulus], photograph: Photograph | None = None) -> list[Row]:
    """All of them or none, and never over another file. It gives the rows of the table."""
    pixels = sum(math.prod(shape_of(one, photograph)) for one in stimuli)
    require(pixels <= MOST_PIXELS, f"a batch may hold {MOST_PIXELS / 1e9:.1f} billion pixels, not {pixels / 1e9:.1f}")
    require(folder.is_dir() or not os.path.lexists(folder), f"{folder} is a file, and stimuli need a folder")
    paths = [folder / name for name in _names(stimuli, photograph)]
    tables = (folder / f"stimuli{'' if number == 1 else f'-{number}'}.csv" for number in count(1))
    table = next(path for path in tables if not os.path.lexists(path))
    rows: list[Row] = []

    def refuse_existing() -> None:
        if taken := next((path for path in (*paths, table) if os.path.lexists(path)), None):
            raise ScaleinvError(f"{taken} exists already; choose another folder or seed, or remove it")

    def write_picture(stimulus: Stimulus, name: str, stream: IO[bytes]) -> None:
        from PIL import Image

        tick()
        shown = make(stimulus, photograph)
        # With no record in it, or a search of the folder would pass over it as an export.
        Image.fromarray(shown.levels).save(stream, "PNG", compress_level=1)
        rows.append(_row(name, stimulus, photograph, shown))
        report("Making stimuli", len(rows), len(stimuli))

    def write_table(stream: IO[bytes]) -> None:
        refuse_existing()  # again, since another program may have been writing meanwhile
        stream.write(_csv(rows))

    refuse_existing()
    check_writable(table)
    new_folders = list(takewhile(lambda one: not one.exists(), (folder, *folder.parents)))
    files: dict[Path, Writer] = {
        path: partial(write_picture, one, path.name) for path, one in zip(paths, stimuli, strict=True)
    }
    try:
        write_together(files | {table: write_table})
    except BaseException:
        for one in new_folders:
            with suppress(OSError):
                one.rmdir()
        raise
    return rows


def notes_of(rows: Sequence[Row]) -> list[str]:
    """Each caution once, with how many files it concerns."""
    notes = [note for row in rows for note in row["cautions"].split(" | ") if note]
    return [f"{notes.count(note)} of {len(rows)}: {note}" for note in dict.fromkeys(notes)]


def _names(stimuli: Sequence[Stimulus], photograph: Photograph | None) -> list[str]:
    """By kind, parameters and seed. Other choices are named where the batch has several."""
    first = stimuli[0]
    idle = ("stretch", "angle") if all(one.stretch == 1 and not one.angle for one in stimuli) else ()
    named = [name for name in first.parameters if name not in idle]
    named += [name for name in COMMON if name != "seed" and len({getattr(one, name) for one in stimuli}) > 1]
    stem = Path(photograph.image.name).stem if photograph else ""
    start = "".join(letter if letter.isalnum() else "-" for letter in stem)[:40].strip("-")

    def name_of(one: Stimulus) -> str:
        values = (f"{name}={str(getattr(one, name)).removesuffix('.0')}" for name in named)
        return (
            "_".join(filter(None, [start, one.kind, *values, f"seed={one.seed:04}" if one.is_random else ""])) + ".png"
        )

    return list(map(name_of, stimuli))


def _row(name: str, stimulus: Stimulus, photograph: Photograph | None, shown: Shown) -> Row:
    found = measured(stimulus, shown)
    row: Row = {"file": name, "kind": stimulus.kind}
    if photograph:
        row |= {"photograph": photograph.image.name, "channel": photograph.channel, "srgb": photograph.srgb}
    row |= {"width": shown.levels.shape[1], "height": shown.levels.shape[0]}
    row |= {key: getattr(stimulus, key) for key in (*stimulus.parameters, *COMMON) if key != "side"}
    if "hurst" in stimulus.parameters:
        row["exponent"] = round(exponent_for(stimulus.hurst), 12)
    row |= {"measured_mean": shown.mean, "measured_rms": shown.rms}
    bend = found.verdict and found.verdict.intermittency
    for key, estimate in (("measured_hurst", found.hurst), ("measured_c2", found.c2), ("measured_intermittency", bend)):
        values = (estimate.value, estimate.low, estimate.high) if estimate else (math.nan,) * 3
        for end, value in zip(("", "_low", "_high"), values, strict=True):
            row[key + end] = float(value) if math.isfinite(value) else None
    return row | {
        "clipped_share": shown.clipped,
        "cautions": " | ".join(cautions(stimulus, shown, found)),
        "note": found.reason,
    }


def _csv(rows: Sequence[Row]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    # That last heading is how a search of the folder knows that this is no image.
    writer.writerow([*rows[0], "made with"])
    for row in rows:
        writer.writerow([*map(csv_cell, row.values()), f"scaleinv {VERSION}"])
    return text.getvalue().encode("utf-8-sig", "replace")
