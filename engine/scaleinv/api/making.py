"""Making images: synthetic ones to measure, and stimuli to show."""

from pathlib import Path
from typing import Any

from scaleinv.api.analysis import Analysis, measuring
from scaleinv.api.inputs import Images, PathLike, entries_of
from scaleinv.compute.runner import Runner
from scaleinv.errors import Progress
from scaleinv.export.stimuli import write_stimuli
from scaleinv.features.stimuli.gamma_table import gamma_table
from scaleinv.features.stimuli.measuring import matching
from scaleinv.features.stimuli.photographs import photographs_of
from scaleinv.features.stimuli.stimulus import READING, Stimulus, batch
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.model.image import Image
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.options import checked, refuse_unknown, require
from scaleinv.model.settings import Settings


def synthetic(kind: str, count: int = 1, **parameters: Any) -> list[Image]:
    """Make images with known exponents, to give to `Analysis`.

    Parameters
    ----------
    kind : str
        brownian (hurst), multifractal (hurst, c2), dead-leaves (radius), log-normal (c1, c2, basis), log-poisson
        (gamma, beta, dimension, basis), gasket, random-gasket or noise, each with its own `parameters`.
        All take `side` and `seed`, and the first three `stretch` and `angle`.
    count : int
        How many, from consecutive seeds.

    Returns
    -------
    list of Image
        `luminance()` gives one as an array.
    """
    refuse_unknown("parameter", parameters, sorted(vars(Recipe()).keys() - {"kind"}))
    return [entry.image for entry in synthetic_entries(checked(Recipe(), kind=kind, **parameters), count)]


def generate(
    kind: str,
    folder: PathLike,
    count: int = 1,
    *,
    photograph: Images | None = None,
    match: Analysis | None = None,
    progress: Progress = Runner.progress,
    **parameters: Any,
) -> list[dict[str, Any]]:
    """Write stimuli as PNG files, with a CSV table of what was asked and what each file measures.

    Parameters
    ----------
    kind : str
        One of those of `synthetic`; or sloped, phase-mixed, surrogate or equated, which alter photographs.
    count : int
        How many of each condition, from consecutive seeds.
    photograph : path, array or list, optional
        A file, a folder or an array, or a list of them. Every one is altered.
    match : Analysis, optional
        Take ``hurst`` and ``c2`` from this set.
    **parameters
        The kind's own; ``exponent`` (2H + 2) in place of ``hurst``; ``seed``, ``mean`` and ``rms``; the display's
        ``side`` or ``width`` and ``height``, ``aperture``, ``band_low``, ``band_high``, ``distance``, ``pitch``,
        ``bits``, and ``display_gamma`` or ``gamma_table`` (a file, or rows of level and luminance); and a
        photograph's ``colour``, ``channel`` and ``srgb``. Lists give every combination.

    Returns
    -------
    list of dict
        The rows of the table.
    """
    reading = checked(Settings(), **{name: parameters.pop(name) for name in READING if name in parameters})
    entries = () if photograph is None else entries_of(photograph)
    sources = photographs_of((entry.image for entry in entries), reading.channel, reading.srgb)
    if (table := parameters.pop("gamma_table", None)) is not None:
        parameters["gamma_table"] = gamma_table(table)
    batch(kind, count, parameters)  # so that a mistake is refused before a set is measured
    if match is not None:
        names = [name for name in ("hurst", "c2") if name in Stimulus(kind=kind).parameters]
        require("hurst" in names, "only multifractal, brownian and sloped can match a set")
        require(
            not {*names, "exponent"} & set(parameters), f"{' and '.join(names)} cannot be given when a set is matched"
        )
        values, caution = measuring(lambda set_: matching(set_.study, names))(match)
        parameters |= values
        if caution:
            match._warn(caution)
    with Runner(progress=progress).running():
        return write_stimuli(Path(folder), batch(kind, count, parameters), sources)
