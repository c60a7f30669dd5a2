"""A study's labels from a spreadsheet: a `file` column, and any of `group`, `subject` and the user's own."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from scaleinv.errors import ScaleinvError
from scaleinv.model.label_numbers import typed_number
from scaleinv.model.missing_labels import SPREADSHEET_ERROR, is_missing
from scaleinv.model.sample import Entry

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits is taken, since nearly any bytes fit the last
LARGEST_BYTES = 50 << 20
KNOWN_COLUMNS = ("file", "page", "region", "group", "subject")
OWN_REGION = "label_region"  # a `region` column that describes whole images

Parts = tuple[str, ...]  # of a path
Place = tuple[int | None, str]  # a page and a region; None and "" stand for all


@dataclass(frozen=True, eq=False)
class _Row:
    line: int
    parts: Parts
    page: int | None
    region: str
    labels: dict[str, str]


class _Index:
    """Rows by each ending of their paths and by place, so that no image goes through them all."""

    def __init__(self, rows: Iterable[_Row]) -> None:
        self._rows: dict[tuple[Parts, Place | None], list[_Row]] = defaultdict(list)
        for row in rows:
            for start, place in product(range(len(row.parts)), (None, (row.page, row.region))):
                self._rows[row.parts[start:], place].append(row)

    def of_file(self, path: str) -> list[_Row]:
        return self._closest(path, [None])

    def of_entry(self, entry: Entry) -> list[_Row]:
        return self._closest(entry.image.path, list(product({None, entry.image.page}, {"", entry.labels.region})))

    def _closest(self, path: str, places: Sequence[Place | None]) -> list[_Row]:
        """Those that share the longest ending with the path."""
        *folders, name = _parts(path)
        if ((name,), None) not in self._rows:
            name = name.rpartition(".")[0]
        for start in range(len(folders) + 1):
            ending = (*folders[start:], name)
            rows = [row for place in places for row in self._rows.get((ending, place), ())]
            if rows := [row for row in rows if start == 0 or row.parts == ending or _may_have_moved(row.parts)]:
                return sorted(rows, key=lambda row: row.line)
        return []


def _may_have_moved(parts: Parts) -> bool:
    """A whole path may be that of another machine, so only its end has to agree."""
    return parts[0] in ("", "..") or parts[0].endswith(":")


def with_design(entries: Sequence[Entry], path: Path, unticked: Collection[int] = ()) -> tuple[Entry, ...]:
    """Every ticked image needs a row, so that a misspelt name cannot leave one in the wrong group."""
    every_row = _with_regions_settled(_rows(path), {entry.labels.region for entry in entries} - {""})
    _refuse_near_twins(every_row, path.name)
    index, grouped = _Index(every_row), any("group" in row.labels for row in every_row)
    _refuse_absent_pages(entries, index, path.name)
    files: dict[_Row, str] = {}
    labelled = []
    for place, entry in enumerate(entries):
        rows = index.of_entry(entry)
        if not rows and not entry.image.problem and place not in unticked:
            raise ScaleinvError(_why_no_row(entry, index.of_file(entry.image.path), path.name))
        if grouped and rows and not any("group" in row.labels for row in rows):
            raise ScaleinvError(f"line {rows[0].line} of {path.name} gives {entry.name} no group")
        for row in rows:
            if files.setdefault(row, entry.image.path) != entry.image.path:
                raise ScaleinvError(
                    f"line {row.line} of {path.name} fits both {files[row]} and {entry.image.path}; "
                    "give the folder too, as in control/a.tif"
                )
        labelled.append(_labelled(entry, rows, path.name))
    return tuple(labelled)


def _with_regions_settled(rows: list[_Row], regions: set[str]) -> list[_Row]:
    """A `region` column that names none of the set's regions, and tells no rows apart, is a label like any other."""
    rows = [replace(row, region="") if row.region not in regions and is_missing(row.region) else row for row in rows]
    images = {(row.parts, row.page) for row in rows}
    tells_apart = len({(row.parts, row.page, row.region) for row in rows}) > len(images)
    if tells_apart or any(row.region in regions for row in rows):
        return rows
    return [
        replace(row, region="", labels={**row.labels, OWN_REGION: row.region}) if row.region else row for row in rows
    ]


def _refuse_absent_pages(entries: Sequence[Entry], index: _Index, source: str) -> None:
    last_pages: dict[str, int] = defaultdict(int)
    for entry in entries:
        last_pages[entry.image.path] = max(last_pages[entry.image.path], entry.image.page)
    for path, last in last_pages.items():
        for row in index.of_file(path):
            if row.page is not None and row.page > last:
                raise ScaleinvError(f"line {row.line} of {source}: there is no page {row.page}; pages count from 0")


def _why_no_row(entry: Entry, of_file: list[_Row], source: str) -> str:
    if not of_file:
        return f"{source} has no row for {entry.name}"
    if not (of_page := [row for row in of_file if row.page in (None, entry.image.page)]):
        return f"{source} has no row for page {entry.image.page} of {Path(entry.image.path).name}; pages count from 0"
    wanted = f"its region “{entry.labels.region}”" if entry.labels.region else "the whole image"
    return (
        f"line {of_page[0].line} of {source} is for the region “{of_page[0].region}” of {entry.image.name}, and none "
        f"is for {wanted}; if “region” is a label of your own, give the column another heading"
    )


def _refuse_near_twins(rows: list[_Row], source: str) -> None:
    for column in ("group", "subject"):
        spellings: dict[str, str] = {}
        for text in (row.labels[column] for row in rows if column in row.labels):
            if (other := spellings.setdefault(_gist(text), text)) != text:
                raise ScaleinvError(f"{source} has both “{other}” and “{text}” as a {column}; spell them alike")


def _gist(text: str) -> str:
    """The same for “Mouse 1”, “mouse1.” and “mouse 1.0”."""
    folded = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"\.0?$", "", folded)


def _labelled(entry: Entry, rows: list[_Row], source: str) -> Entry:
    """A row for one page or region overrides one for the whole file."""
    given: dict[tuple[str, bool, bool], _Row] = {}
    labels = entry.labels
    for row in sorted(rows, key=lambda row: (bool(row.region), row.page is not None)):
        for column, text in row.labels.items():
            other = given.setdefault((column, bool(row.region), row.page is not None), row)
            if other.labels[column] != text:
                raise ScaleinvError(f"lines {other.line} and {row.line} of {source} differ in {entry.name}'s {column}")
            labels = labels.with_text(column, text)
    return replace(entry, labels=labels)


def _rows(path: Path) -> list[_Row]:
    lines = _lines(path)
    for delimiter in ",;\t":
        try:
            table = [[_text(cell) for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
        except csv.Error:
            continue
        starts = (line for line, row in enumerate(table) if "file" in map(str.casefold, row))
        if (start := next(starts, None)) is not None:
            break
    else:
        raise ScaleinvError(f"{path.name} needs a column headed “file”, and must be saved as CSV")
    header = [name.casefold() if name.casefold() in KNOWN_COLUMNS else name for name in table[start]]
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise ScaleinvError(f"{path.name} has two columns headed “{twice[0]}”")
    rows = []
    for line, row in enumerate(table[start + 1 :], start + 2):
        if any(row[len(header) :]):
            raise ScaleinvError(f"line {line} of {path.name} has more cells than its headings")
        cells = {name: text for name, text in zip(header, row, strict=False) if name and not _is_blank(name, text)}
        if (file := cells.pop("file", "")) and row != table[start]:
            page = _page(cells.pop("page", ""), f"line {line} of {path.name}")
            rows.append(_Row(line, _parts(file), page, cells.pop("region", ""), cells))
    return rows


def _is_blank(column: str, text: str) -> bool:
    """A group may well be called “none”, “-” or “NA”, and its name shows in every figure."""
    if column == "group" and SPREADSHEET_ERROR.fullmatch(text):
        return True
    return is_missing(text) if column in ("subject", "page") else not text


def _page(text: str, where: str) -> int | None:
    if not text:
        return None
    with suppress(ValueError):
        if (page := typed_number(text)) >= 0 and page.is_integer():  # a column with gaps is often saved as 1.0
            return int(page)
    raise ScaleinvError(f"{where}: the page “{text}” is not a whole number; pages count from 0")


def _lines(path: Path) -> list[str]:
    from charset_normalizer import from_bytes

    try:
        if not path.is_file() or path.stat().st_size > LARGEST_BYTES:
            raise ScaleinvError(f"{path} is not a file of labels, or is over {LARGEST_BYTES >> 20} MB")
        fitting = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=10)
    except OSError as error:
        raise ScaleinvError(f"cannot read {path}: {error.strerror}") from error
    found = min(fitting, key=lambda one: ENCODINGS.index(one.encoding), default="")
    return str(found).removeprefix("\ufeff").splitlines(keepends=True)


def _text(cell: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[\0\u200b\ufeff]", "", cell)).strip().removeprefix("'")


def _parts(path: str) -> Parts:
    parts = unicodedata.normalize("NFC", path).casefold().replace("\\", "/").split("/")
    return tuple(part for part in parts if part != ".") or ("",)
