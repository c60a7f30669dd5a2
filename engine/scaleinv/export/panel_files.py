"""Saving a figure, its numbers or its arrays, by the file's extension."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.export.image_files import write_image
from scaleinv.export.latex import figure_latex
from scaleinv.export.tables import figure_csv, grid_csv, has_numbers
from scaleinv.figures.description import Figure, Picture, letter
from scaleinv.figures.page import Page
from scaleinv.io.atomic import atomic_file, check_writable
from scaleinv.io.own_exports import RECORD_NAME
from scaleinv.maths.arrays import Array

FIGURE_SUFFIXES = (".pdf", ".svg", ".png", ".tif", ".tiff")
EXPORT_SUFFIXES = (*FIGURE_SUFFIXES, ".csv", ".tex", ".npz", ".mat", ".npy")


def arrays_of(figure: Figure) -> dict[str, Array]:
    """The figure's named arrays, then its pictures; the names are valid in MATLAB."""
    arrays = dict(figure.arrays)
    for place, pane in enumerate(figure.panes):
        if isinstance(pane, Picture) and not any(pane.values is known for known in arrays.values()):
            words = re.findall("[a-z0-9]+", pane.title.lower().split(":")[0])
            arrays["_".join(["panel", letter(place), *words])[:60]] = pane.values
    return arrays


def check_export_path(path: Path, inputs: Sequence[str] = (), array: str | None = None) -> None:
    """All that can be refused before the figure is made."""
    if path.suffix.lower() not in EXPORT_SUFFIXES:
        raise ScaleinvError(f"the output must end in one of {', '.join(EXPORT_SUFFIXES)}, not {path.name!r}")
    if array is not None and path.suffix.lower() in (".pdf", ".svg", ".png", ".tex"):
        raise ScaleinvError("an array is saved as .npy, .tif, .csv, .npz or .mat")
    check_writable(path, inputs)


def export_figure(
    figure: Figure, path: Path, page: Page, record: str, inputs: Sequence[str], array: str | None = None
) -> None:
    suffix, arrays = path.suffix.lower(), arrays_of(figure)
    check_export_path(path, inputs, array)
    if suffix in (".npy", ".npz", ".mat") and not arrays:
        raise ScaleinvError("this panel has no arrays; its numbers can be saved as .csv")
    if array is None and (suffix == ".npy" or (suffix == ".csv" and not has_numbers(figure))):
        array = next(iter(arrays))
    if array is not None:
        if array not in arrays:
            raise ScaleinvError(f"this panel has no array {array!r}; it has {', '.join(arrays) or 'none'}")
        arrays = {array: arrays[array]}
        if suffix in (".npy", ".tif", ".tiff"):
            return write_image(path, arrays[array], inputs, record=record)
    if suffix == ".csv":
        content = figure_csv(figure, record) if array is None else grid_csv(arrays[array], record)
    elif suffix == ".tex":
        content = figure_latex(figure, record, page.caption)
    elif suffix in (".npz", ".mat"):
        content = _archive(arrays, suffix, record)
    else:
        from scaleinv.figures.printing.render import render

        content = render(figure, suffix, page, record)
    with atomic_file(path, inputs) as stream:
        stream.write(content)


def _archive(arrays: dict[str, Array], suffix: str, record: str) -> bytes:
    stream = io.BytesIO()
    if suffix == ".npz":
        np.savez(stream, **{RECORD_NAME: record}, **arrays)  # type: ignore[arg-type]
    else:
        from scipy.io import savemat

        savemat(stream, {**arrays, RECORD_NAME: record})
    return stream.getvalue()
