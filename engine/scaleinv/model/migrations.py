"""Projects of earlier formats, brought up to the current one."""

from typing import Any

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
