"""Learning Ψ from a set, and choosing the wavelet that an analysis uses."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from time import monotonic

import numpy as np

from scaleinv import files
from scaleinv.analyses.estimators import cells_for, grid_free_estimator
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.maths import dwt, learning
from scaleinv.maths.arrays import Array, shrink, unit
from scaleinv.maths.family import Family, Mother, haar
from scaleinv.maths.resampling import Estimate, jackknifed
from scaleinv.memo import MISSING
from scaleinv.sources import Source
from scaleinv.study import Study

STANDARD_FILTER = "db3"
PREVIEW_SECONDS = 0.1
FOLDS = 8


@dataclass(frozen=True, eq=False)
class MeanContrast:
    values: Array
    images: int
    chance: float | None = None  # the sign-flip probability; None while images are still coming in
    left_out: tuple[Source, ...] = ()  # readable, but with no window that is free of masked pixels
    folds: tuple[Array, ...] = ()  # the sums of interleaved parts of the set


@dataclass(frozen=True, eq=False)
class Learning:
    psi: Mother
    mean: MeanContrast

    @property
    def stands_out(self) -> bool:
        return self.mean.chance is not None and self.mean.chance < learning.CHANCE_LEVEL

    @property
    def verdict(self) -> str:
        images, chance = self.mean.images, self.mean.chance
        if chance is None:
            return f"Learning: {images} images so far."
        if self.stands_out:
            return f"The mean of {images} images stands out from chance (probability {chance:.2g})."
        if images < learning.FEWEST_IMAGES:
            why = f"the test against chance needs {learning.FEWEST_IMAGES} images, and it has {images}"
        else:
            why = f"its unaligned mean could be chance (probability {chance:.2g})"
        return f"This set does not determine a wavelet: {why}. More images may."


def learn(study: Study, preview: Callable[[Learning], None] | None = None) -> Learning:
    """Ψ from the running mean of the images. `preview` sees it sharpen as they come in."""
    settings = study.settings
    key = ("mean contrast", settings.align, settings.seed)
    preview_key = study.key((key, "so far"))

    def with_wavelet(mean: MeanContrast) -> Learning | None:
        psi = learning.optimal_wavelet(mean.values, settings.eta)
        return Learning(Mother(psi), mean) if psi.std() > 1e-9 else None

    if preview:
        study = _watching(study, preview_key, lambda mean: (now := with_wavelet(mean)) and preview(now))
    learnt = study.remember(
        (key, settings.eta), lambda: with_wavelet(study.remember(key, lambda: _mean_contrast(study, preview_key)))
    )
    if learnt is None:
        raise ScaleinvError("these images cancel out exactly, so they do not determine a wavelet")
    return learnt


def alignment_control(study: Study) -> Learning:
    """What the same learning makes of phase-scrambled copies, which have no edges."""
    return learn(study.varied(scramble=True))


def wavelet_estimate(study: Study, statistic: Callable[[Array], float]) -> Estimate:
    """A statistic of the learnt Ψ, with an interval from relearning it without each fold of the images."""
    learnt = learn(study)
    total, left_out = learnt.mean.values * learnt.mean.images, []
    for fold in learnt.mean.folds if learnt.mean.images > 1 else ():
        study.tick()
        left_out.append(statistic(unit(learning.optimal_wavelet(total - fold, study.settings.eta))))
    return jackknifed(statistic(learnt.psi.values), left_out)


def _mean_contrast(study: Study, preview_key: Hashable) -> MeanContrast:
    what = "Learning from scrambled copies" if study.settings.scramble else "Learning Ψ"
    folds: list[Array] = []
    summaries: list[Array] = []
    total, shown = np.zeros((study.size, study.size)), 0.0
    left_out = [source for source in study.sources if study.too_small(source)]
    # τ_p is nearly always wanted too, and costs less than reading the images again.
    wanted = not study.settings.scramble and study.settings.wavelet is None
    also = [(*grid_free_estimator(study.settings).task, cells_for(study))] if wanted else []
    arguments = (study.size, study.settings.align)
    for source, part in study.each(what, learning.contribution, *arguments, bulky=True, also=also):
        if part is None:
            left_out.append(source)
            continue
        total += part.window
        if len(folds) < FOLDS:
            folds.append(part.window.copy())
        else:
            folds[len(summaries) % FOLDS] += part.window
        summaries.append(part.summary)
        if monotonic() - shown > PREVIEW_SECONDS:
            study.memo.put(preview_key, MeanContrast(total / len(summaries), len(summaries)))
            shown = monotonic()
    if not summaries:
        raise ScaleinvError(f"no {study.size}×{study.size} window is free of masked pixels; use a smaller N")
    chance = learning.chance_probability(np.array(summaries), study.settings.seed)
    return MeanContrast(total / len(summaries), len(summaries), chance, tuple(left_out), tuple(folds))


def _watching(study: Study, key: Hashable, notice: Callable[[MeanContrast], object]) -> Study:
    """Previews go through the memo, so that they arrive whichever thread happens to do the learning."""
    seen = study.memo.get(key)

    def progress(what: str, done: int, total: int) -> None:
        nonlocal seen
        study.progress(what, done, total)
        latest = study.memo.get(key)
        if latest is not seen and latest is not MISSING:
            seen = latest
            notice(latest)

    return replace(study, progress=progress)


def is_filter_wavelet(name: str) -> bool:
    return name not in ("learnt", "saved", "haar") and not name.lower().endswith(".npy")


def block_wavelet_name(study: Study) -> str:
    """The wavelet for the paper's block-based results: the chosen one, or else the learnt one."""
    name = study.settings.wavelet
    return "learnt" if name is None or is_filter_wavelet(name) else name


def mother(study: Study, name: str) -> Mother:
    if name == "learnt":
        return study.held or learn(study).psi
    if name == "haar":
        return haar(study.size)
    loaded = study.saved if name == "saved" else read_wavelet(name)
    if loaded is None:
        raise ScaleinvError("there is no saved wavelet: it comes with a project")
    if loaded.size < study.size:
        raise ScaleinvError(f"the wavelet ({name}) has side {loaded.size}; set N (--size) no larger")
    return Mother(shrink(loaded.values, study.size))


def read_wavelet(path: str) -> Mother:
    try:
        return Mother(files.read_image(path))
    except ImageError as error:
        raise ScaleinvError(f"{path}: {error}") from error


def block_family(study: Study, **changes: int | bool) -> Family:
    family = Family(mother(study, block_wavelet_name(study)), study.settings.orientations)
    return replace(family, **changes)  # type: ignore[arg-type]


def analysing_wavelet(study: Study, name: str) -> Family | str:
    """A block family, or the checked name of a filter wavelet."""
    if is_filter_wavelet(name):
        dwt.filters(name)
        return name
    return Family(mother(study, name), study.settings.orientations)
