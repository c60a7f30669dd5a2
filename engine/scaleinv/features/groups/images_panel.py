"""Each image's own values, as a table and as a point in the c1–c2 plane."""

from dataclasses import replace
from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.groups.table import ImageTable, image_table
from scaleinv.features.shared.length_columns import handy_unit
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Plot, Table
from scaleinv.figures.parts import counted, listed
from scaleinv.model.document import Controls, Edit, selecting

# The others' intervals are in the CSV.
WITH_MARGINS = ("hurst", "intermittency", "d0")
LEADING = (*WITH_MARGINS, "power_law", "hurst_recorded", "pooled_objects")
FROM_POOL = ("hurst", "power_law", "hurst_recorded", "intermittency", "tau_1", "tau_2")
POOL_COLOUR = "#fdebc8"


def draw(study: Study, shown: Controls) -> Figure:
    table = image_table(study)
    samples, groups, outliers = [entry.sample for entry in table.entries], table.groups, table.outliers
    selected = samples.index(study.selected) if study.selected in samples else None
    listing = _listing(table, selected)
    panes: list[Pane] = [listing]
    answer = _counts(table)
    c1, c2 = table.values["c1"], table.values["c2"]
    if not np.isfinite(c1).any():
        return Figure(panes, answer, answer=answer, numbers=listing.numbers)

    sets: list[Any] = [
        (np.flatnonzero(groups == name), str(name), k, "points") for k, name in enumerate(np.unique(groups))
    ]
    if outliers.any():
        sets.append((np.flatnonzero(outliers), "outlier", None, "ringed"))
    printed = len(sets)
    if selected is not None:
        sets.append((np.array([selected]), "selected", 3, "ringed"))
    curves = [
        Curve(c1[at], c2[at], label, series, style, names=[table.entries[k].name for k in at], printed=place < printed)
        for place, (at, label, series, style) in enumerate(sets)
    ]
    panes.append(Plot("", Axis("c₁"), Axis("c₂"), curves, on_pick=lambda at, k: selecting(samples[sets[at][0][k]])))
    copies = sum(map(bool, table.copied))
    note = answer + (f" {copies:,} repeated and counted once." if copies else "")
    return Figure(panes, note, ["aaaaaaabbb"], answer=answer, numbers=listing.numbers)


def _counts(table: ImageTable) -> str:
    """Skipped samples are those that the list of images calls so."""
    skipped, has_hurst = table.units < 0, np.isfinite(table.values["hurst"])
    kinds = {
        "skipped": skipped,
        "lacking H": ~skipped & ~has_hurst & has_hurst.any(),
        "having no single H": table.values["power_law"] == 0,
        "small and pooled": table.pooled,
    }
    counts = [f"{np.count_nonzero(rows):,} {words}" for words, rows in kinds.items() if rows.any()]
    if np.isfinite(table.values["c1"]).any():
        counts.append(counted(int(table.outliers.sum()), "outlier") if table.outliers.any() else "no outlier")
    samples, units = counted(len(table.entries), _noun(table)), len(np.unique(table.units[~skipped]))
    if units != np.count_nonzero(~skipped):
        samples += f" in {counted(units, 'independent unit')}"
    return f"{samples}, with {listed(counts)}." if counts else f"{samples}, each measured alone."


def _noun(table: ImageTable) -> str:
    regions = [entry.sample.region for entry in table.entries]
    if not all(regions):
        return "sample" if any(regions) else "image"
    return "object" if all(one and (one.found_by or one.label) for one in regions) else "region"


def _listing(table: ImageTable, selected: int | None) -> Table:
    entries, own = table.entries, table.own_columns
    labels = [*(["region"] if any(one.labels.region for one in entries) else []), "group", "subject", *own]
    cells: list[tuple[str, list[Any]]] = [("Image", [entry.image.name for entry in entries])]
    texts = [entry.labels.as_dict() for entry in entries]
    cells += [(name if name in own else name.capitalize(), [one.get(name, "") for one in texts]) for name in labels]
    if set(table.channels) != {"luminance"}:
        cells.append(("Channel", table.channels))
    shown = [column for column in table.columns if np.isfinite(table.values[column.key]).any()]
    decimals, of_pools = {}, []
    for column in sorted(shown, key=lambda one: (one.key not in LEADING, not one.tested)):
        heading, unit = handy_unit(column.heading, table.values[column.key])
        decimals[len(cells)] = column.decimals
        if column.key in FROM_POOL:
            of_pools.append(len(cells))
        cells.append((heading, (table.values[column.key] / unit).tolist()))
        if column.key in WITH_MARGINS:
            cells.append(("±", (table.values[f"{column.key}_high"] - table.values[column.key]).tolist()))
    cells.append(("Outlier", ["yes" if far else "" for far in table.outliers]))
    cells += [pair for pair in (("Copy of", table.copied), ("Remark", table.reasons)) if any(pair[1])]

    def on_edit(row: int, column: int, text: str) -> Edit:
        old = entries[row]
        new = replace(old, labels=old.labels.with_text(labels[column - 1], text.strip()))
        return lambda document: replace(document, entries=tuple(new if one == old else one for one in document.entries))

    header, by_column = zip(*cells, strict=True)
    rows = table.rows()
    fills = {(row, column): POOL_COLOUR for row in np.flatnonzero(table.pooled).tolist() for column in of_pools}
    return Table(
        "",
        header,
        list(zip(*by_column, strict=True)),
        decimals,
        on_click=lambda row: selecting(entries[row].sample),
        selected=selected,
        numbers=Table("", list(rows[0]), [list(row.values()) for row in rows]),
        editable=range(1, 1 + len(labels)),
        on_edit=on_edit,
        fills=fills,
        key={POOL_COLOUR: "of its pool of small objects"} if fills else {},
        listing=True,
    )


PANEL = Panel(
    "images",
    "Images",
    "Each image or region on its own. Click a heading to sort, a row or point to select, a label twice to edit.",
    draw,
    ("Compare", 1, 0),
    selects=True,
    in_report=InReport(20),
    fits=True,
    learns=False,
)
