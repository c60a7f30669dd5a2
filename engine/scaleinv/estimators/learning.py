"""Learning Ψ from a set, and choosing the wavelet that an analysis uses."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic

from scaleinv import io
from scaleinv.compute.runner import preview, remembered
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import by_unit
from scaleinv.compute.worker import Task
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.estimators.tasks import usual_tasks
from scaleinv.figures.parts import counted_units, wavelet_label
from scaleinv.maths.arrays import Array, shrink
from scaleinv.maths.wavelets import dwt, learning
from scaleinv.maths.wavelets.family import Family, Mother, haar
from scaleinv.memory import only_while
from scaleinv.model.sample import Sample

STANDARD_FILTER = "db3"
LEAST_EDGE_OVERLAP = 0.7  # |∫ΨH|, from which Ψ is called an edge
PREVIEW_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class MeanContrast:
    values: Array
    images: int
    units: int
    chance: float | None = None  # the sign-flip probability; None while images are still coming in
    left_out: tuple[Sample, ...] = ()  # readable, but with no window that is free of masked pixels
    folds: tuple[Array, ...] = ()  # the sums of interleaved parts of the set

    @property
    def counted(self) -> str:
        return counted_units(self.images, self.units)


@dataclass(frozen=True, eq=False)
class Learning:
    psi: Mother
    mean: MeanContrast

    @property
    def stands_out(self) -> bool:
        return self.mean.chance is not None and self.mean.chance < learning.CHANCE_LEVEL

    @property
    def verdict(self) -> str:
        images, chance = self.mean.counted, self.mean.chance
        if chance is None:
            return f"Learning: {images} so far."
        if self.stands_out:
            return f"The mean of {images} stands out from chance (probability {chance:.2g})."
        if self.mean.units < learning.FEWEST_IMAGES:
            why = f"the test against chance needs {learning.FEWEST_IMAGES} independent images, and it has {images}"
        else:
            why = f"its unaligned mean could be chance (probability {chance:.2g})"
        return f"This set does not determine a wavelet: {why}. More images may."


def learn(study: Study, also: Sequence[Task] = ()) -> Learning:
    """Ψ from the running mean of the images. It previews each `MeanContrast` on the way.

    `also` is other work that will be wanted, which is done from the same reading.
    """
    settings = study.settings
    # Other results are nearly always wanted too, and cost less than reading the images again.
    tasks = (*([] if settings.scramble else usual_tasks(study)), *also)
    learnt = _learning(replace(study.windowed, also=tasks), settings.align, settings.seed, settings.eta)
    if learnt is None:
        raise ScaleinvError("these images cancel out exactly, so they do not determine a wavelet")
    small = [sample for sample in study.samples if study.preparation.too_small(sample)]
    return replace(learnt, mean=replace(learnt.mean, left_out=(*small, *learnt.mean.left_out))) if small else learnt


def learning_from(mean: MeanContrast, eta: float) -> Learning | None:
    psi = learning.optimal_wavelet(mean.values, eta)
    return Learning(Mother(psi), mean) if psi.std() > 1e-9 else None


@remembered
def _learning(batch: Batch, align: bool, seed: int, eta: float) -> Learning | None:
    return learning_from(_mean_contrast(batch, align, seed), eta)


def alignment_control(study: Study) -> Learning:
    """What the same learning makes of phase-scrambled copies, which have no edges."""
    return learn(study.varied(scramble=True))


@remembered
def _mean_contrast(batch: Batch, align: bool, seed: int) -> MeanContrast:
    what = "Learning Ψ" if batch.preparation.scramble_seed is None else "Learning from scrambled copies"
    sums, left_out, shown = learning.Contributions(batch.size), [], 0.0
    for sample, member, part in by_unit(batch, what, learning.contribution, batch.size, align, bulky=True):
        if part is None:
            left_out.append(sample)
            continue
        sums.add(member, part)
        if monotonic() - shown > PREVIEW_SECONDS:
            preview(MeanContrast(sums.total / sums.images, sums.images, sums.units))
            shown = monotonic()
    if not sums.images:
        raise ScaleinvError(f"no {batch.size}×{batch.size} window is free of masked pixels; use a smaller N")
    mean = sums.total / sums.images
    return MeanContrast(mean, sums.images, sums.units, sums.chance(seed), tuple(left_out), tuple(sums.folds))


def is_filter_wavelet(name: str) -> bool:
    return name not in ("learnt", "saved", "haar") and not name.lower().endswith(".npy")


def block_wavelet_name(study: Study) -> str:
    """For the paper's block-based results: the chosen one, or else the learnt one if the set determines it."""
    name = study.settings.wavelet
    if name is not None and not is_filter_wavelet(name):
        return name
    with suppress(ScaleinvError):
        if study.held or study.settings.align or learn(study).stands_out:
            return "learnt"
    return "haar"


def mother(study: Study, name: str) -> Mother:
    if name == "learnt":
        return study.held or learn(study).psi
    if name == "haar":
        return ideal_edge(study.size)
    loaded = study.saved if name == "saved" else read_wavelet(name)
    if loaded is None:
        raise ScaleinvError("there is no saved wavelet: it comes with a project")
    if loaded.size < study.size:
        raise ScaleinvError(f"the wavelet ({name}) has side {loaded.size}; set N (--size) no larger")
    return Mother(shrink(loaded.values, study.size))


def read_wavelet(path: str) -> Mother:
    # Settings hold only the file's name, so a result's key does not show that the file was replaced.
    stamp = io.stamp(path)
    only_while((path, stamp), lambda: io.stamp(path) == stamp)
    try:
        return Mother(io.read_image(path))
    except ImageError as error:
        raise ScaleinvError(f"{path}: {error}") from error


ideal_edge = remembered(haar)


@remembered
def family_of(wavelet: Mother, orientations: int = 2, corner: bool = False) -> Family:
    """The same one each time, which keeps its patterns."""
    return Family(wavelet, orientations, corner)


def block_family(study: Study, orientations: int | None = None, corner: bool = False) -> Family:
    return family_of(mother(study, block_wavelet_name(study)), orientations or study.settings.orientations, corner)


def block_label(study: Study) -> str:
    name = block_wavelet_name(study)
    return "ideal edge of Haar" if name == "haar" else f"{wavelet_label(name)} wavelet"


def analysing_wavelet(study: Study, name: str) -> Family | str:
    """A block family, or the checked name of a filter wavelet."""
    if is_filter_wavelet(name):
        dwt.filters(name)
        return name
    return family_of(mother(study, name), study.settings.orientations, False)
