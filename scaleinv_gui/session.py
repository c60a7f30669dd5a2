"""The window's one state object. Panels read it and change it, and never talk to each other."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from scaleinv.analyses.wavelet import learn
from scaleinv.document import Document
from scaleinv.errors import ScaleinvError
from scaleinv.maths.family import Mother
from scaleinv.memo import Memo
from scaleinv.region import Region
from scaleinv.settings import Settings
from scaleinv.sources import Source, open_paths, sample_paths
from scaleinv.study import Study
from scaleinv_gui.jobs import Job, JobRunner

MEMO_MEGABYTES = 384


class Session(QObject):
    changed = Signal()
    resumed = Signal()
    problems_changed = Signal()
    said = Signal(str)
    failed = Signal(str)
    revealed = Signal(str)  # the key of a panel to bring to the front

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.document = Document()
        self.study = Study((), executor=self.jobs.executor, memo=Memo(MEMO_MEGABYTES))
        self.problems: dict[Source, str] = {}
        self.showing_samples = False
        # The last Ψ learnt; while a changed set is relearnt, it lets curves follow at once.
        self.psi: Mother | None = None
        self.relearning = False
        self._learnt_from: tuple[Any, ...] = ()

    def change(self, reveal: str = "", **changes: Any) -> None:
        self.show(self.document.changed(**changes))
        if reveal:
            self.revealed.emit(reveal)

    def show(self, document: Document) -> None:
        before, old = self.document, self.study
        if document == before:
            return
        study = old
        if (document.sources, document.unticked, document.settings) != (
            before.sources,
            before.unticked,
            before.settings,
        ):
            study = replace(old, sources=document.ticked, settings=document.settings)
        if study.size != old.size and document.settings.levels == before.settings.levels is not None:
            # Level numbers count from the window's side, so a range chosen for one N means nothing at another.
            document = document.changed(levels=None)
            study = replace(study, settings=document.settings)
        self.document, self.study = document, study
        if study.preparation != old.preparation:
            self.problems = {}
            self.problems_changed.emit()
        self._learn()
        self.changed.emit()

    def resume(self) -> None:
        self._learn()
        self.resumed.emit()

    def open(self, paths: Sequence[str], add: bool = False) -> None:
        """A user's own images start from the default settings, and replace the samples."""

        def opened(sources: list[Source]) -> None:
            if add and not self.showing_samples:
                self.change(sources=tuple(dict.fromkeys([*self.document.sources, *sources])))
            else:
                self.showing_samples = False
                self.show(Document(tuple(sources)))

        self._open(paths, opened)

    def open_samples(self) -> None:
        def opened(sources: list[Source]) -> None:
            self.showing_samples = True
            self.show(Document(tuple(sources), settings=Settings(align=True)))

        self._open([str(path) for path in sample_paths()], opened)

    def use_synthetic(self, made: Sequence[Source], replaced: Sequence[Source], wavelet: str | None) -> None:
        """Tick only `made`, which take the place of `replaced` and of the samples."""
        document = Document(focus=self.document.focus) if self.showing_samples else self.document
        self.showing_samples = False
        gone = {*made, *replaced}
        kept = [source for source in document.sources if source not in gone]
        unticked = frozenset(range(len(made), len(made) + len(kept)))
        self.show(document.changed(sources=(*made, *kept), unticked=unticked, image=None, wavelet=wavelet, align=False))

    def load_mask(self, path: str) -> None:
        job = Job(
            lambda job: Region.mask(path), lambda region: self.change(region=region, corners=()), self.failed.emit
        )
        self.jobs.submit("mask", job)

    def note_skipped(self, study: Study) -> None:
        if study.preparation == self.study.preparation and study.skipped.keys() - self.problems.keys():
            self.problems.update(study.skipped)
            self.problems_changed.emit()

    def _open(self, paths: Sequence[str], opened: Any) -> None:
        def work(job: Job) -> list[Source]:
            job.status = ("Opening", 0, 0)
            sources = open_paths(paths, job.progress)
            if not sources:
                raise ScaleinvError(f"no images found in {', '.join(paths)}")
            return sources

        self.jobs.submit("open", Job(work, opened, self.failed.emit))

    def _learn(self) -> None:
        """Learning has its own job, so that changes which do not affect Ψ do not restart it."""
        settings = self.study.settings
        inputs = (self.study.preparation, settings.align, settings.eta, settings.seed, self.study.sources)
        if inputs == self._learnt_from:
            return
        if inputs[:-1] != self._learnt_from[:-1]:
            self.psi = None
        self._learnt_from, self.relearning = inputs, True
        study = replace(self.study, skipped={})

        def finished(psi: Mother | None) -> None:
            self.psi, self.relearning = psi, False
            self.note_skipped(study)

        def cancelled() -> None:
            self._learnt_from = ()

        def work(job: Job) -> Mother:
            return learn(replace(study, progress=job.progress)).psi

        self.jobs.submit("learn", Job(work, finished, lambda reason: finished(None), on_cancel=cancelled))
