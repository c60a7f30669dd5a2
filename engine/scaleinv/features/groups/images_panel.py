"""Each image's own values, as a table and as a point in the c1–c2 plane."""

from typing import Any

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.groups.analysis import columns, image_table
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Plot, Table
from scaleinv.figures.parts import counted
from scaleinv.model.document import Controls, selecting


def draw(study: Study, shown: Controls) -> Figure:
    table = image_table(study)
    samples, groups, outliers = [entry.sample for entry in table.entries], table.groups, table.outliers
    selected = samples.index(study.selected) if study.selected in samples else None
    cells = np.column_stack(list(table.values.values())).tolist()
    rows = [
        [sample.name, str(group), *values, "yes" if far else ""] + ([reason] if any(table.reasons) else [])
        for sample, group, values, far, reason in zip(samples, groups, cells, outliers, table.reasons, strict=True)
    ]
    header = ["Image", "Group", *(column.heading for column in columns()), "Outlier", "Why blank"][: len(rows[0])]
    panes: list[Pane] = [Table("", header, rows, on_click=lambda row: selecting(samples[row]), selected=selected)]
    c1, c2 = table.values["c1"], table.values["c2"]
    if not np.isfinite(c1).any():
        return Figure(panes, "These images are too small or too flat for c₁ and c₂.")

    sets: list[Any] = [
        (np.flatnonzero(groups == name), str(name), k, "points") for k, name in enumerate(np.unique(groups))
    ]
    if outliers.any():
        sets.append((np.flatnonzero(outliers), "outlier", None, "ringed"))
    if selected is not None:
        sets.append((np.array([selected]), "selected", 3, "ringed"))
    curves = [
        Curve(c1[at], c2[at], label, series, style, names=[samples[k].name for k in at])
        for at, label, series, style in sets
    ]
    panes.append(Plot("", Axis("c₁"), Axis("c₂"), curves, on_pick=lambda at, k: selecting(samples[sets[at][0][k]])))
    note = f"{counted(len(samples))}, each measured alone; {counted(int(outliers.sum()), 'outlier')}."
    return Figure(panes, note, ["aaaaaaabbb"], answer=note)


PANEL = Panel(
    "images",
    "Images",
    "Each image on its own. Click a heading to sort, and a row or a point to select it.",
    draw,
    ("Compare", 1, 0),
    selects=True,
    in_report=InReport(20),
    fits=True,
    learns=False,
)
