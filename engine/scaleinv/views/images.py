"""Each image's own values, as a table and as a point in the c1–c2 plane."""

from typing import Any

import numpy as np

from scaleinv.analyses.groups import MEASURES, image_table
from scaleinv.figure import Axis, Curve, Figure, Pane, Plot, Table
from scaleinv.study import Study
from scaleinv.views.parts import counted
from scaleinv.views.view import Focus, Show, View


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    table = image_table(study)
    sources, groups, outliers = table.sources, table.groups, table.outliers
    selected = sources.index(focus.image) if focus.image in sources else None
    columns = np.column_stack(list(table.values.values())).tolist()
    rows = [
        [source.name, source.group, *values, "yes" if far else "", reason]
        for source, values, far, reason in zip(sources, columns, outliers, table.reasons, strict=True)
    ]
    header = ["Image", "Group", *MEASURES.values(), "Outlier", "Why blank"]
    panes: list[Pane] = [Table("", header, rows, on_click=lambda row: {"image": sources[row]}, selected=selected)]
    c1, c2 = table.values["c1"], table.values["c2"]
    if not np.isfinite(c1).any():
        return Figure(panes, "These images are too small or too flat for c₁ and c₂.")

    sets: list[Any] = [
        (np.flatnonzero(groups == name), str(name), k, "points") for k, name in enumerate(np.unique(groups))
    ]
    sets += [(np.flatnonzero(outliers), "outlier", None, "ringed")] * bool(outliers.any())
    sets += [(np.array([selected]), "selected", 3, "ringed")] * (selected is not None)
    curves = [
        Curve(c1[at], c2[at], label, series, style, names=[sources[k].name for k in at])
        for at, label, series, style in sets
    ]
    panes.append(Plot("", Axis("c₁"), Axis("c₂"), curves, on_pick=lambda at, k: {"image": sources[sets[at][0][k]]}))
    note = f"{counted(len(sources))}, each measured alone; {counted(int(outliers.sum()), 'outlier')}."
    return Figure(panes, note, ["aaaaaaabbb"])


VIEW = View(
    "Images", "Each image on its own. Click a heading to sort, and a row or a point to select it.", draw, ("image",)
)
