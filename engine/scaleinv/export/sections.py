"""Which sections a report can hold, and which suit a set."""

from collections.abc import Iterable
from typing import Any

from scaleinv import features
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.exponents import exponents
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.surface.analysis import has_heights
from scaleinv.model.options import refuse_unknown, require

# For a set that is measured for its own sake, and not to test the paper.
MEASURES = ("group_tests", "groups", "series", "surface", "hurst", "multifractal", "estimates", "mass", "images")
WITHOUT_EXPONENTS = ("group_tests", "series", "surface", "mass", "images")


def sections() -> dict[str, tuple[Panel[Any], InReport]]:
    """All of them by key, in the paper's order."""
    declared = ((panel, panel.in_report) for panel in features.panels().values() if panel.in_report)
    return {panel.key: (panel, part) for panel, part in sorted(declared, key=lambda pair: pair[1].order)}


def section_title(key: str) -> str:
    panel, part = sections()[key]
    return f"{panel.title} (the paper's {part.in_paper})" if part.in_paper else panel.title


def named_sections(asked: str | Iterable[str]) -> list[str]:
    """From keys, which text separates with commas. One may be "all"."""
    keys = [key.strip() for key in (asked.split(",") if isinstance(asked, str) else map(str, asked)) if key.strip()]
    require(bool(keys), "name at least one section, or all")
    refuse_unknown("section", keys, [*sections(), "all"])
    return list(dict.fromkeys(keys))


def chosen_sections(study: Study, asked: str | Iterable[str] | None = None) -> list[str]:
    """Those `asked` for, in that order, or else those that suit the set."""
    keys = [] if asked is None else named_sections(asked)
    if keys and "all" not in keys:
        return keys
    possible = [key for key, (_, part) in sections().items() if part.wanted(study)]
    if keys:
        return possible
    try:
        exponents(study)
    except ScaleinvError:
        return [key for key in WITHOUT_EXPONENTS if key in possible]
    return possible if _like_the_papers(study) else [key for key in MEASURES if key in possible]


def _like_the_papers(study: Study) -> bool:
    """One group of whole images with no physical size, as photographs of scenes are."""
    groups, samples = {entry.labels.group for entry in study.entries}, study.samples
    measured = study.settings.pixel_size or any(one.image.pixel or one.region for one in samples)
    return len(groups) == 1 and not measured and not has_heights(study)
