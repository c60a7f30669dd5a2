"""Each group's power against frequency and direction."""

from dataclasses import replace

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.spectrum.power import spectrum_plane
from scaleinv.features.contract import Panel
from scaleinv.features.groups.pinned import conditions
from scaleinv.features.shared.power_plots import plane_picture
from scaleinv.features.shared.wording import sentences
from scaleinv.figures.description import Figure, grid_layout
from scaleinv.model.document import Controls

MOST_PICTURES, MOST_IN_A_ROW = 12, 4


def draw(study: Study, shown: Controls) -> Figure:
    sets = conditions(study)
    parts = [(one.label(name), part) for one in sets.all for name, part in one.found.parts.items()]
    pictures, notes = [], []
    for name, part in parts[:MOST_PICTURES]:
        try:
            pictures.append(replace(plane_picture(spectrum_plane(part), part), title=name))
        except ScaleinvError as error:
            notes.append(f"No spectrum for {name}: {error}.")
    if not pictures:
        raise ScaleinvError(" ".join(notes).rstrip("."))
    if parts[MOST_PICTURES:]:
        notes.append(f"Only the first {MOST_PICTURES} of {len(parts):,} are drawn.")
    limits = min(one.limits[0] for one in pictures), max(one.limits[1] for one in pictures)
    method = "Each is the mean power of the group's windows, as recorded, on one scale of colour."
    return Figure(
        [replace(one, limits=limits) for one in pictures],
        sentences(method, *notes, sets.note),
        grid_layout(len(pictures), min(len(pictures), MOST_IN_A_ROW)),
        answer="A round spectrum favours no direction; a ray lies at right angles to the edges that make it.",
    )


PANEL = Panel(
    "group_planes",
    "2-D spectra",
    "Each group's power at each frequency and direction, with the lowest frequencies in the middle.",
    draw,
    ("Compare", 1, 0),
    fits=True,
    learns=False,
    compares=("spectral_exponent",),
    draws_pins=True,
)
