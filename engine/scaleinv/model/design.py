"""A study's labels from a spreadsheet: a `file` column, and any of `group`, `subject` and the user's own."""

import csv
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scaleinv.errors import ScaleinvError
from scaleinv.model.sample import Entry

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
LARGEST_BYTES = 50 << 20
KNOWN_COLUMNS = ("file", "page", "region", "group", "subject")


@dataclass(frozen=True, eq=False)
class _Row:
    line: int
    parts: tuple[str, ...]  # of the file's path
    page: str
    region: str
    labels: dict[str, str]

    def agreement(self, entry: Entry) -> int:
        """How many parts of its path end the entry's; 0 if it is for another."""
        if self.page not in ("", str(entry.image.page)) or self.region not in ("", entry.labels.region):
            return 0
        return self.names(entry)

    def names(self, entry: Entry) -> int:
        """The same for its file alone."""
        pairs = zip(self.parts[-2::-1], _parts(entry.image.path)[-2::-1], strict=False)
        shared = 1 + next((count for count, (a, b) in enumerate(pairs) if a != b), len(self.parts) - 1)
        # A whole path may be that of another machine, so only its end has to agree.
        whole = self.parts[0] in ("", "..") or self.parts[0].endswith(":")
        return shared if whole or shared == len(self.parts) else 0


def with_design(entries: Sequence[Entry], path: Path, unticked: Collection[int] = ()) -> tuple[Entry, ...]:
    """Every ticked image needs a row, so that a misspelt name cannot leave one in the wrong group."""
    by_name, every_row = defaultdict(list), _rows(path)
    _refuse_near_twins(every_row, path.name)
    grouped, pages = (
        any("group" in row.labels for row in every_row),
        Counter(one.path for one in {e.image for e in entries}),
    )
    for row in every_row:
        by_name[row.parts[-1]].append(row)
    files: dict[_Row, str] = {}
    labelled = []
    for place, entry in enumerate(entries):
        name = _parts(entry.image.path)[-1]
        scores = {row: row.agreement(entry) for row in by_name[name] or by_name[name.rpartition(".")[0]]}
        best = max(scores.values(), default=0)
        rows = [row for row, score in scores.items() if score and score == best]
        if not rows and not entry.image.problem and place not in unticked:
            hint = "; pages count from 0" if any(row.page for row in scores) else ""
            raise ScaleinvError(f"{path.name} has no row for {entry.name}{hint}")
        if grouped and rows and not any("group" in row.labels for row in rows):
            raise ScaleinvError(f"line {rows[0].line} of {path.name} gives {entry.name} no group")
        for row in scores:
            if row.page.isdecimal() and int(row.page) >= pages[entry.image.path] and row.names(entry):
                raise ScaleinvError(f"line {row.line} of {path.name}: there is no page {row.page}; pages count from 0")
        for row in rows:
            if files.setdefault(row, entry.image.path) != entry.image.path:
                raise ScaleinvError(
                    f"line {row.line} of {path.name} fits both {files[row]} and {entry.image.path}; "
                    "give the folder too, as in control/a.tif"
                )
        labelled.append(_labelled(entry, rows, path.name))
    return tuple(labelled)


def _refuse_near_twins(rows: list[_Row], source: str) -> None:
    for column in ("group", "subject"):
        spellings: dict[str, str] = {}
        for text in (row.labels[column] for row in rows if column in row.labels):
            if (other := spellings.setdefault(text.casefold(), text)) != text:
                raise ScaleinvError(f"{source} has both “{other}” and “{text}” as a {column}; spell them alike")


def _labelled(entry: Entry, rows: list[_Row], source: str) -> Entry:
    """A row for one page or region overrides one for the whole file."""
    given: dict[tuple[str, bool, bool], _Row] = {}
    labels = entry.labels
    for row in sorted(rows, key=lambda row: (bool(row.region), bool(row.page))):
        for column, text in row.labels.items():
            if (other := given.setdefault((column, bool(row.region), bool(row.page)), row)).labels[column] != text:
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
        cells = {name: text for name, text in zip(header, row, strict=False) if name and text}
        if file := cells.pop("file", ""):
            rows.append(_Row(line, _parts(file), cells.pop("page", ""), cells.pop("region", ""), cells))
    return rows


def _lines(path: Path) -> list[str]:
    from charset_normalizer import from_bytes

    try:
        if not path.is_file() or path.stat().st_size > LARGEST_BYTES:
            raise ScaleinvError(f"{path} is not a file of labels, or is over {LARGEST_BYTES >> 20} MB")
        found = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=10).best()
    except OSError as error:
        raise ScaleinvError(f"cannot read {path}: {error.strerror}") from error
    return str(found or "").removeprefix("\ufeff").splitlines(keepends=True)


def _text(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip().removeprefix("'")


def _parts(path: str) -> tuple[str, ...]:
    parts = unicodedata.normalize("NFC", path).casefold().replace("\\", "/").split("/")
    return tuple(part for part in parts if part != ".") or ("",)
