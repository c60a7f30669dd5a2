"""A batch of stimuli as PNG files, with a table of what was asked and what each file measures."""

import csv
import io
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count, product, takewhile
from pathlib import Path
from typing import IO

import numpy as np

from scaleinv.compute.runner import report, tick
from scaleinv.errors import ScaleinvError
from scaleinv.export.tables import csv_cell
from scaleinv.features.stimuli.making import Photographs, make, shape_of
from scaleinv.features.stimuli.photographs import Photograph
from scaleinv.features.stimuli.rows import Record, Row, record_of, rows_of
from scaleinv.features.stimuli.stimulus import COMMON, MOST_FILES, MOST_PIXELS, Stimulus
from scaleinv.io.atomic import Writer, check_writable, write_together
from scaleinv.maths.images.display import Shown
from scaleinv.model.options import require
from scaleinv.version import VERSION

PNG_HEADER_BYTES = 33  # the signature and the IHDR chunk, which must come first


def write_stimuli(folder: Path, stimuli: Sequence[Stimulus], photographs: Photographs = ()) -> list[Row]:
    """Each stimulus from each photograph: all or none, and never over another file. It gives the table's rows."""
    sources: Sequence[Photograph | None] = photographs or [None]
    total = len(sources) * len(stimuli)
    require(total <= MOST_FILES, f"a batch may hold {MOST_FILES:,} files, not {total:,}")
    wanted = list(product(sources, stimuli))
    pixels = sum(math.prod(shape_of(one, source, photographs)) for source, one in wanted)
    require(pixels <= MOST_PIXELS, f"a batch may hold {MOST_PIXELS / 1e9:.1f} billion pixels, not {pixels / 1e9:.1f}")
    require(folder.is_dir() or not os.path.lexists(folder), f"{folder} is a file, and stimuli need a folder")
    paths = [folder / f"{start}{name}.png" for start, name in product(_starts(photographs), _names(stimuli))]
    tables = (folder / f"stimuli{'' if number == 1 else f'-{number}'}.csv" for number in count(1))
    table = next(path for path in tables if not os.path.lexists(path))
    records: list[Record] = []
    rows: list[Row] = []

    def refuse_existing() -> None:
        if taken := next((path for path in (*paths, table) if os.path.lexists(path)), None):
            raise ScaleinvError(f"{taken} exists already; choose another folder or seed, or remove it")

    def write_picture(photograph: Photograph | None, stimulus: Stimulus, stream: IO[bytes]) -> None:
        tick()
        shown = make(stimulus, photograph, photographs)
        _write_png(shown, stream)
        records.append(record_of(stimulus, photograph, shown))
        report("Making stimuli", len(records), total)

    def write_table(stream: IO[bytes]) -> None:
        refuse_existing()  # again, since another program may have been writing meanwhile
        rows.extend({"file": path.name} | row for path, row in zip(paths, rows_of(records), strict=True))
        stream.write(_csv(rows))

    refuse_existing()
    check_writable(table)
    new_folders = list(takewhile(lambda one: not one.exists(), (folder, *folder.parents)))
    files: dict[Path, Writer] = {path: partial(write_picture, *one) for path, one in zip(paths, wanted, strict=True)}
    try:
        write_together(files | {table: write_table})
    except BaseException:
        for one in new_folders:
            with suppress(OSError):
                one.rmdir()
        raise
    return rows


def _write_png(shown: Shown, stream: IO[bytes]) -> None:
    """It says how it is encoded, but has no record, or a search of the folder would pass over it as an export."""
    from imagecodecs import png_encode  # Pillow cannot write 16-bit colour.
    from PIL.PngImagePlugin import putchunk

    screen, png = shown.screen, bytes(png_encode(np.ascontiguousarray(shown.levels), level=1))
    stream.write(png[:PNG_HEADER_BYTES])
    if screen.readings:
        pairs = "; ".join(f"{level:g} {light:g}" for level, light in screen.readings)
        words = f"For a display with these measured levels and luminances: {pairs}"
    else:
        words = f"Light, as a share of white, is (level / {2**screen.bits - 1}) ^ {screen.gamma:g}"
        putchunk(stream, b"gAMA", round(100_000 / screen.gamma).to_bytes(4, "big"))
    putchunk(stream, b"tEXt", b"Encoding\0" + words.encode())
    stream.write(png[PNG_HEADER_BYTES:])


def _starts(photographs: Photographs) -> list[str]:
    """Each photograph's name. If any two are alike, all are numbered."""
    stems = (Path(one.image.name).stem for one in photographs)
    starts = ["".join(letter if letter.isalnum() else "-" for letter in stem)[:40].strip("-") for stem in stems]
    if len({start.casefold() for start in starts}) < len(starts):
        starts = [f"{number:0{len(str(len(starts)))}}-{start}" for number, start in enumerate(starts, 1)]
    return [start and f"{start}_" for start in starts] or [""]


def _names(stimuli: Sequence[Stimulus]) -> list[str]:
    """By kind, parameters and seed. Other choices are named where the batch has several."""
    first = stimuli[0]
    idle = ("stretch", "angle") if all(one.stretch == 1 and not one.angle for one in stimuli) else ()
    named = [name for name in first.parameters if name not in idle]
    others = (name for name in ("colour", "side", *COMMON) if name != "seed")
    named += [name for name in dict.fromkeys(others) if len({getattr(one, name) for one in stimuli}) > 1]

    def name_of(one: Stimulus) -> str:
        values = (f"{name}={str(getattr(one, name)).removesuffix('.0')}" for name in named)
        return "_".join(filter(None, [one.kind, *values, f"seed={one.seed:04}" if one.is_random else ""]))

    return list(map(name_of, stimuli))


def _csv(rows: Sequence[Row]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    # That last heading is how a search of the folder knows that this is no image.
    writer.writerow([*rows[0], "made with"])
    for row in rows:
        writer.writerow([*map(csv_cell, row.values()), f"scaleinv {VERSION}"])
    return text.getvalue().encode("utf-8-sig", "replace")
