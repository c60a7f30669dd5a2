"""The table of a batch: what was asked of each file, what it measures, and what still differs in an equated set."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scaleinv.compute.runner import remembered, report
from scaleinv.features.stimuli.making import Photographs, make, source_of
from scaleinv.features.stimuli.measuring import cautions, measured
from scaleinv.features.stimuli.photographs import Photograph
from scaleinv.features.stimuli.stimulus import Stimulus, exponent_for
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.display import Shown
from scaleinv.maths.images.equating import decibels_apart, ring_power, whole_rings

Row = dict[str, Any]
QUANTILES = 1024
NOTABLE_DECIBELS = 0.5
SPECTRUM_APART = (
    f"The spectrum is over {NOTABLE_DECIBELS} dB from the set's: lower the contrast, or equate spectra alone."
)


@dataclass(frozen=True, eq=False)
class Record:
    """What is kept of one file until the others are made."""

    stimulus: Stimulus
    row: Row
    quantiles: Array | None = None  # of an equated picture's light, as is the power
    power: Array | None = None


def record_of(stimulus: Stimulus, photograph: Photograph | None, shown: Shown) -> Record:
    row = _asked(stimulus, photograph, shown) | _found(stimulus, shown)
    if stimulus.kind != "equated" or photograph is None:
        return Record(stimulus, row)
    light = shown.light
    inside = np.s_[:] if shown.window is None else shown.window > 0.5
    source = source_of(photograph, light.shape, True)
    row["likeness"] = float(np.corrcoef(source[inside].ravel(), light[inside].ravel())[0, 1])
    quantiles = np.quantile(light[inside], (np.arange(QUANTILES) + 0.5) / QUANTILES)
    return Record(stimulus, row, quantiles, ring_power(light)[whole_rings(light.shape).within(stimulus.band)])


def rows_of(records: Sequence[Record]) -> list[Row]:
    """An equated picture is compared with the mean of those that were asked to be like it."""
    sets: dict[Stimulus, list[tuple[Row, Array, Array]]] = {}
    rows = [dict(one.row) for one in records]
    for one, row in zip(records, rows, strict=True):
        if one.quantiles is not None and one.power is not None:
            sets.setdefault(one.stimulus, []).append((row, one.quantiles, one.power))
    for stimulus, members in sets.items():
        usual_quantiles = np.mean([quantiles for _, quantiles, _ in members], axis=0)
        usual_power = np.exp(np.mean([np.log(power) for *_, power in members], axis=0))
        for row, quantiles, power in members:
            row["histogram_apart"] = float(np.sqrt(np.mean((quantiles - usual_quantiles) ** 2)) / usual_quantiles.std())
            row["spectrum_apart_db"] = decibels_apart(power, usual_power)
            if stimulus.equate in ("spectrum", "both") and row["spectrum_apart_db"] > NOTABLE_DECIBELS:
                row["cautions"] = " | ".join(filter(None, [row["cautions"], SPECTRUM_APART]))
    return rows


@remembered
def equated_rows(stimulus: Stimulus, photographs: Photographs) -> list[Row]:
    """Those that saving the set would give."""
    records = []
    for one in photographs:
        records.append(record_of(stimulus, one, make(stimulus, one, photographs)))
        report("Equating", len(records), len(photographs))
    return rows_of(records)


def notes_of(rows: Sequence[Row]) -> list[str]:
    """Each caution once, with how many files it concerns."""
    notes = [note for row in rows for note in row["cautions"].split(" | ") if note]
    return [f"{notes.count(note)} of {len(rows)}: {note}" for note in dict.fromkeys(notes)]


def _asked(stimulus: Stimulus, photograph: Photograph | None, shown: Shown) -> Row:
    row: Row = {"kind": stimulus.kind}
    if photograph:
        row |= {"photograph": photograph.image.name, "channel": photograph.channel, "srgb": photograph.srgb}
        row |= {"photograph_path": photograph.image.path, "in_colour": shown.levels.ndim == 3}
    row |= {"width": shown.levels.shape[1], "height": shown.levels.shape[0]}
    row |= {key: getattr(stimulus, key) for key in (*stimulus.parameters, "seed", "mean", "rms")}
    row |= {"display_gamma": None if stimulus.gamma_table else stimulus.display_gamma, "bits": stimulus.bits}
    if "hurst" in stimulus.parameters:
        row["exponent"] = round(exponent_for(stimulus.hurst), 12)
    return row | {key: getattr(stimulus, key) for key in ("aperture", "band_low", "band_high", "distance", "pitch")}


def _found(stimulus: Stimulus, shown: Shown) -> Row:
    found = measured(stimulus, shown)
    row: Row = {"measured_mean": shown.mean, "measured_rms": shown.rms}
    bend = found.verdict and found.verdict.intermittency
    for key, estimate in (("measured_hurst", found.hurst), ("measured_c2", found.c2), ("measured_intermittency", bend)):
        values = (estimate.value, estimate.low, estimate.high) if estimate else (math.nan,) * 3
        for end, value in zip(("", "_low", "_high"), values, strict=True):
            row[key + end] = float(value) if math.isfinite(value) else None
    return row | {
        "clipped_share": shown.clipped,
        "cautions": " | ".join(cautions(stimulus, shown, found)),
        "note": found.reason,
    }
