"""The window's one state object. Panels read it and change it, and never talk to each other."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from scaleinv.analyses.wavelet import learn
from scaleinv.document import Document
from scaleinv.errors import ScaleinvError
from scaleinv.history import History
from scaleinv.maths.family import Mother
from scaleinv.memo import Memo
from scaleinv.region import Region
from scaleinv.settings import Settings
from scaleinv.sources import Source, open_paths, sample_paths
from scaleinv.study import Study
from scaleinv_gui.jobs import Job, JobRunner

MEMO_MEGABYTES = 256
SUMMARY_MEGABYTES = 96
# How long other work waits, so that the panel under the user's hand has the cores to itself.
FOLLOW_SECONDS = 0.12


class Session(QObject):
    changed = Signal()
    resumed = Signal()
    problems_changed = Signal()
    said = Signal(str)
    failed = Signal(str)
    started_afresh = Signal()
    listed = Signal(object)  # the files of a set that is still being opened
    revealed = Signal(str)  # the key of a panel to bring to the front

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.document = Document()
        self.study = Study(
            (), executor=self.jobs.executor, memo=Memo(MEMO_MEGABYTES), summaries=Memo(SUMMARY_MEGABYTES)
        )
        self.history = History()
        self._saved = self.document
        self.problems: dict[Source, str] = {}
        self.showing_samples = False
        self.origin = ""
        # The last Ψ learnt; while a changed set is relearnt, it lets curves follow at once.
        self.psi: Mother | None = None
        self.relearning = False
        self._learnt_from: tuple[Any, ...] = ()

    def change(self, reveal: str = "", origin: str = "", **changes: Any) -> None:
        """`origin` is the panel that the user has a hand on, which is redrawn before the others."""
        self.origin = origin or ("tau" if "unticked" in changes else "")
        try:
            self.show(self.document.changed(**changes))
        finally:
            self.origin = ""
        if reveal:
            self.revealed.emit(reveal)

    @property
    def unsaved(self) -> bool:
        """Playing with the samples is not work to be kept, unless it was saved or recovered."""
        return not self.showing_samples and not self.document.same_work(self._saved)

    def mark_saved(self, document: Document) -> None:
        self._saved, self.showing_samples = document, False
        self.changed.emit()

    def start_afresh(self, document: Document, saved: bool = True, samples: bool = False) -> None:
        self.history, self.showing_samples, self._saved = History(), samples, document if saved else Document()
        # Files that were unreadable before may be readable now.
        self.study = replace(self.study, memo=Memo(MEMO_MEGABYTES), summaries=Memo(SUMMARY_MEGABYTES))
        self.document, self.problems, self._learnt_from = Document(), {}, ()
        self.started_afresh.emit()
        self._apply(document, keep_levels=True)

    def undo(self) -> None:
        self._apply(self.history.undo(self.document), keep_levels=True)

    def redo(self) -> None:
        self._apply(self.history.redo(self.document), keep_levels=True)

    def show(self, document: Document) -> None:
        if document != self.document:
            self.history.record(self.document, document)
            self._apply(document)

    def _apply(self, document: Document, keep_levels: bool = False) -> None:
        before, old = self.document, self.study
        study = old
        same_images = (document.sources, document.unticked) == (before.sources, before.unticked) and document.sources
        ticked = old.sources if same_images else document.ticked
        if not document.same_work(before) or not document.sources:
            study = replace(old, sources=ticked, settings=document.settings, saved=document.saved_wavelet)
        if (
            not keep_levels
            and study.size != old.size
            and document.settings.levels == before.settings.levels is not None
        ):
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

    def open(self, paths: Sequence[str], add: bool = False, then: Callable[[], None] = lambda: None) -> None:
        """A user's own images start from the default settings, and replace the samples."""

        def opened(sources: list[Source]) -> None:
            if add and self.document.sources and not self.showing_samples:
                self.show(self.document.with_added(sources))
            else:
                self.start_afresh(Document(tuple(sources)))
            then()

        self._open(paths, opened)

    def open_samples(self) -> None:
        def opened(sources: list[Source]) -> None:
            self.start_afresh(Document(tuple(sources), settings=Settings(align=True)), samples=True)

        self._open([str(path) for path in sample_paths()], opened)

    def use_synthetic(self, made: Sequence[Source], replaced: Sequence[Source], wavelet: str | None) -> None:
        """Tick only `made`, which take the place of `replaced` and of the samples."""
        if self.showing_samples:
            self.start_afresh(Document())
        document = self.document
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
            sources = open_paths(paths, job.progress, job.preview)
            if not sources:
                raise ScaleinvError(f"no images found in {', '.join(paths)}")
            return sources

        self.run_opening(work, opened)

    def run_opening(self, work: Callable[[Job], Any], opened: Callable[[Any], None]) -> None:
        """Work that replaces any opening in progress, and takes that one's early list of names off the screen."""

        def ended(act: Callable[..., None]) -> Callable[..., None]:
            def call(*outcome: Any) -> None:
                self.listed.emit(None)
                act(*outcome)

            return call

        def preview(names: Any) -> None:
            if isinstance(names, tuple):  # and not the result of a job that was replaced
                self.listed.emit(names)

        self.jobs.submit("open", Job(work, ended(opened), ended(self.failed.emit), preview, ended(lambda: None)))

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

        pause = FOLLOW_SECONDS if self.origin else 0

        def work(job: Job) -> Mother:
            job.pause(pause)
            return learn(replace(study, progress=job.progress)).psi

        self.jobs.submit("learn", Job(work, finished, lambda reason: finished(None), on_cancel=cancelled))
