"""Projects of earlier formats, brought up to the current one."""

from dataclasses import replace
from typing import Any

from scaleinv.model.composition import ComposedPane, Composition

# Format 1 had one `focus` for all panels.
FOCUS_BY_CONTROLS = {
    "cuts": ("cut_x", "cut_y"),
    "overlays": ("overlay_learnt", "overlay_haar"),
    "scope": ("only_selected",),
    "drawing": ("region_for_all",),
    "rebuilding": ("level", "method", "corner", "grid"),
    "manifold": ("share", "level", "method", "corner"),
    "unit": ("level", "orientation", "place"),
    "projection": ("scale", "orientation"),
    "coding": ("code", "level"),
    "pool": ("level",),
    "disturbance": ("noise", "shift", "level", "overcomplete"),
}
RENAMED_WORKSPACES = {"Multifractal": "Measure", "Groups": "Compare"}


def upgraded(content: dict[str, Any]) -> dict[str, Any]:
    if content.get("format") == 1 and isinstance(focus := content.get("focus"), dict):
        kept = {
            kind: {name: focus[name] for name in names if name in focus} for kind, names in FOCUS_BY_CONTROLS.items()
        }
        layout = content.get("layout")
        if isinstance(layout, dict):
            # Their docks have been rearranged, so only which of them was in front still means anything.
            layout = {name: state for name, state in layout.items() if name not in RENAMED_WORKSPACES}
            if isinstance(front := layout.get("workspace"), str):
                layout["workspace"] = RENAMED_WORKSPACES.get(front, front)
        return content | {"controls": kept, "layout": layout}
    return content


def figure_from_format_2(figure: Composition) -> Composition:
    return replace(figure, panes=tuple(map(_pane_from_format_2, figure.panes)))


def _pane_from_format_2(pane: ComposedPane) -> ComposedPane:
    """It knew a pin's curve by its legend, and a polar plot by a title that gave the spacing of its rings."""
    part = pane.part
    if pane.source.panel == "directions":
        part = part.split(";")[0]
    # Of the styles that one pin was given under several legends, the last is the newest.
    styles = {pane.source.lasting_name(one.curve): one for one in pane.curves}
    return replace(pane, part=part, curves=tuple(replace(one, curve=name) for name, one in styles.items()))
