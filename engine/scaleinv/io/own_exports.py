"""Recognises the files that Scaleinv exports, from their headers alone."""

import re
from pathlib import Path
from zipfile import ZipFile

from scaleinv.io.quiet import quietly
from scaleinv.io.raster import FIGURE_MARK

HEAD_BYTES = 8192
RECORD = re.compile(rb'\{"+application"+: "+scaleinv"')  # CSV doubles the quotes.
RECORD_NAME = "made_with"


def is_export(path: Path) -> bool:
    try:
        with quietly():
            return _is_marked(path)
    except Exception:  # A damaged file is kept, so that its reader can say what is wrong.
        return False


def _is_marked(path: Path) -> bool:
    match path.suffix.lower():
        case ".npy":
            record = Path(f"{path}.json")
            return record.is_file() and bool(RECORD.match(_head(record)))
        case ".png":
            head = _head(path)
            return b"Software\0" + FIGURE_MARK.encode() in head or bool(RECORD.search(head))
        case ".csv":
            head = _head(path)
            return head.partition(b"\n")[0].rstrip().endswith(b",made with") or bool(RECORD.search(head))
        case ".tif" | ".tiff":
            from scaleinv.io.formats.tiff_layout import open_tiff

            with open_tiff(path) as tiff:
                first = tiff.pages.first
                return first.software == FIGURE_MARK or bool(RECORD.match(first.description.encode()))
        case ".npz":
            with ZipFile(path) as archive, archive.open(f"{RECORD_NAME}.npy") as member:
                return bool(RECORD.search(member.read(HEAD_BYTES).replace(b"\0", b"")))
        case ".mat":
            from scipy.io import loadmat

            return bool(RECORD.match(loadmat(path, variable_names=[RECORD_NAME])[RECORD_NAME][0].encode()))
    return False


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)
