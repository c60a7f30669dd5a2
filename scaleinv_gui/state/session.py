"""The window's one state object. Panels read it and change it, and never talk to each other."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from scaleinv.compute.passes import skipped
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import learn
from scaleinv.estimators.scaling.band import carried_scales
from scaleinv.features.exponents.tau_panel import Overlays
from scaleinv.features.reconstruction.panel import Rebuilding
from scaleinv.features.shared.scaling_plots import Scope
from scaleinv.maths.wavelets.family import Mother
from scaleinv.model.changes import Changes
from scaleinv.model.document import Document, Edit
from scaleinv.model.history import History
from scaleinv.model.image import Image, Stamp
from scaleinv.model.objects import Search, finding, same_rule, searches_due, without_objects
from scaleinv.model.opening import example_document, open_paths
from scaleinv.model.region_rows import with_names_followed
from scaleinv.model.sample import Entry, Sample
from scaleinv_gui.state.glossary import Glossary
from scaleinv_gui.state.jobs import Job, JobRunner

# How long other work waits, so that the panel under the user's hand has the cores to itself.
FOLLOW_SECONDS = 0.12
# The window starts plainer than a script does: one image, one τ_p, and a picture with no chequers in it.
CALM_CONTROLS = (
    Scope(only_selected=True),
    Overlays(overlay_learnt=False, overlay_haar=False),
    Rebuilding(level=5, corner=True),
)


class Session(QObject):
    changed = Signal()
    resumed = Signal()
    problems_changed = Signal()
    said = Signal(str)
    failed = Signal(str)
    started_afresh = Signal()
    opened_one_image = Signal()
    went_back = Signal()  # to a document whose files may have changed since
    files_changed = Signal(str)
    listed = Signal(object)  # the files of a set that is still being opened
    preset_requested = Signal(str)  # the name of one of the paper's figures, to open in the composer
    revealed = Signal(str)  # the key of a panel to bring to the front

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.document = Document()
        self.study = Study(())
        self._ruled = self.study  # the last that had an image, and so a unit for the fit range
        self.history = History()
        self._saved = self.document
        self.problems: dict[Sample, str] = {}
        self.showing_examples = False
        self.origin = ""
        self.wavelet_stamps: Mapping[str, Stamp] = {}
        self._after_opening: list[Callable[[], object]] | None = None  # None while nothing is being opened
        self.started: dict[str, tuple[Any, ...]] = {}  # the inputs for which each long search was asked for
        self.glossary = Glossary()
        keep = partial(setattr, self, "glossary")
        self.jobs.submit("glossary", Job(lambda job: Glossary.read(), keep, self.said.emit, quiet=True))
        # The last Ψ learnt; while a changed set is relearnt, it lets curves follow at once.
        self.psi: Mother | None = None
        self.relearning = False
        self.seeking: Mapping[Image, Search] = {}  # the images whose objects are out of date; panels wait for them
        self.seeking_stopped = False
        self._learnt_from: tuple[Any, ...] = ()

    def edit(self, edit: Edit, origin: str = "") -> None:
        """`origin` is the panel that the user has a hand on, which is redrawn before the others."""
        self.origin = origin
        try:
            self.show(without_objects(with_names_followed(edit(self.document), self.document)))
        finally:
            self.origin = ""

    @property
    def unsaved(self) -> bool:
        if self._playing:
            return self.document.work_controls != self._saved.work_controls
        return not self.document.same_work(self._saved)

    @property
    def _playing(self) -> bool:
        """Playing with the examples is not work to be kept, unless it was saved, or has made a figure."""
        return self.showing_examples and not self.document.compositions

    def mark_saved(self, document: Document) -> None:
        self._saved, self.showing_examples = document, False
        self.changed.emit()

    def start_afresh(self, document: Document, saved: bool = True, examples: bool = False) -> None:
        document = replace(document, controls={**{one.name: one for one in CALM_CONTROLS}, **document.controls})
        self.history, self.showing_examples, self._saved = History(), examples, document if saved else Document()
        self.document, self.problems, self._learnt_from = Document(), {}, ()
        self.started_afresh.emit()
        self._apply(document, keep_range=True)

    def undo(self) -> None:
        self._apply(self.history.undo(self.document), keep_range=True)
        self.went_back.emit()

    def redo(self) -> None:
        self._apply(self.history.redo(self.document), keep_range=True)
        self.went_back.emit()

    def take(self, changes: Changes) -> None:
        """Files as they are now. That is not the user's edit, so there is nothing to undo or to save."""
        document, wavelets = changes.applied(self.document), changes.wavelets != self.wavelet_stamps
        if document is self.document and not wavelets:
            return
        self.wavelet_stamps = changes.wavelets
        self._saved = document if self._saved is self.document else changes.applied(self._saved)
        for sample in (*changes.samples, *changes.samples.values()):
            self.problems.pop(sample, None)
        self._apply(document)
        if changes.paths:
            self.files_changed.emit(changes.described)

    def show(self, document: Document) -> None:
        if document != self.document:
            self.history.record(self.document, document)
            self._apply(document)

    def _apply(self, document: Document, keep_range: bool = False) -> None:
        before, old = self.document, self.study
        same_images = document.entries is before.entries and document.unticked == before.unticked
        entries = old.entries if same_images else document.ticked
        study = Study(entries, document.settings, document.saved_wavelet, None, document.selected_sample, document.pins)
        if same_images and study == old and study.selected is old.selected and study.pins is old.pins:
            study = old
        if not keep_range and study.size != old.size and document.settings.levels == before.settings.levels is not None:
            # Level numbers count from the window's side, so a range chosen for one N means nothing at another.
            document = document.with_settings(levels=None)
            study = replace(study, settings=document.settings)
        if any(not sample.image.problem for sample in study.samples):
            if not keep_range and (scales := carried_scales(self._ruled, study)) != document.settings.scales:
                document = document.with_settings(scales=scales)
                study = replace(study, settings=document.settings)
            self._ruled = study
        elif keep_range:
            self._ruled = Study(())
        self.document, self.study = document, study
        if study.preparation != old.preparation:
            self.problems = {}
            self.problems_changed.emit()
        if not same_images or not same_rule(document.settings, before.settings):
            self._seek()
        self._learn()
        self.changed.emit()

    @property
    def shown_image_sought(self) -> Image | None:
        shown = self.study.selected or next(iter(self.study.samples), None)
        return shown.image if shown and shown.image in self.seeking else None

    def _seek(self) -> None:
        """The rows follow the rule for objects. Changing the rule was the user's edit, so this is not another."""
        due = searches_due(self.document)
        if due == self.seeking and not self.seeking_stopped:
            return
        self.seeking, self.seeking_stopped = due, False
        if not due:
            return self.jobs.drop("objects")
        if shown := self.shown_image_sought:  # its outlines come first, and the rest then fall due
            due = {shown: due[shown]}

        def work(job: Job) -> Edit:
            job.status = ("Finding objects", 0, 0)
            return finding(due, job.progress)

        def found(edit: Edit) -> None:
            document = edit(self.document)
            self._saved = document if self._saved is self.document else self._saved
            self._apply(document)

        def stopped() -> None:
            self.seeking_stopped = True
            self.changed.emit()

        def failed(reason: str) -> None:
            stopped()
            self.failed.emit(reason)

        self.jobs.submit("objects", Job(work, found, failed, on_cancel=stopped))

    def resume(self) -> None:
        self._seek()
        self._learn()
        self.resumed.emit()

    def open(self, paths: Sequence[str], add: bool = False, then: Callable[[], None] = lambda: None) -> None:
        """A user's own images start from the default settings, and replace the examples. Make stays as it is."""

        def opened(entries: list[Entry]) -> None:
            if add and self.document.entries and not self._playing:
                self.showing_examples = False
                self.show(self.document.with_added(entries))
            else:
                self.start_afresh(Document(tuple(entries), controls=self.document.work_controls))
                if len({entry.image.path for entry in entries}) == 1:
                    self.opened_one_image.emit()
            then()

        if add:
            self.in_turn(lambda: self._open(paths, opened))
        else:
            self._open(paths, opened)

    def in_turn(self, act: Callable[[], object]) -> None:
        """Now, or else when the opening in progress has ended."""
        if self._after_opening is None:
            act()
        else:
            self._after_opening.append(act)

    def open_examples(self) -> None:
        def opened(document: Document) -> None:
            self.start_afresh(replace(document, controls=self.document.work_controls), examples=True)

        self.run_opening(lambda job: example_document(), opened)

    def use_synthetic(self, made: Sequence[Entry], replaced: Sequence[Entry], wavelet: str | None) -> None:
        """Tick only `made`, which take the place of `replaced`."""
        gone = {*made, *replaced}
        kept = [entry for entry in self.document.entries if entry not in gone]
        unticked = frozenset(range(len(made), len(made) + len(kept)))
        document = replace(self.document, entries=(*made, *kept), unticked=unticked, selected=None)
        self.show(document.with_settings(wavelet=wavelet))

    def _open(self, paths: Sequence[str], opened: Any) -> None:
        def work(job: Job) -> list[Entry]:
            job.status = ("Opening", 0, 0)
            entries = open_paths(paths, job.progress, job.preview)
            if not entries:
                raise ScaleinvError(f"no images found in {', '.join(paths)}")
            return entries

        self.run_opening(work, opened)

    def run_opening(self, work: Callable[[Job], Any], opened: Callable[[Any], None]) -> None:
        """Work that replaces any opening in progress, and takes that one's early list of names off the screen."""

        def ended(act: Callable[[Any], None]) -> Callable[[Any], None]:
            def call(outcome: Any) -> None:
                waiting = stopped()
                act(outcome)
                for one in waiting:
                    self.in_turn(one)

            return call

        def stopped() -> list[Callable[[], object]]:
            waiting, self._after_opening = self._after_opening or [], None
            self.listed.emit(None)
            return waiting

        def preview(names: Any) -> None:
            if isinstance(names, tuple):  # and not the result of a job that was replaced
                self.listed.emit(names)

        self._after_opening = []
        self.jobs.submit("open", Job(work, ended(opened), ended(self.failed.emit), preview, stopped))

    def _learn(self) -> None:
        """Learning has its own job, so that changes which do not affect Ψ do not restart it."""
        settings = self.study.settings
        inputs = (self.study.preparation, settings.align, settings.eta, settings.seed, self.study.samples.identity)
        if inputs == self._learnt_from or self.seeking:
            return
        if inputs[:-1] != self._learnt_from[:-1]:
            self.psi = None
        self._learnt_from, self.relearning = inputs, True
        study, pause = self.study, FOLLOW_SECONDS if self.origin else 0

        def work(job: Job) -> tuple[Mother | None, dict[Sample, str]]:
            job.pause(pause)
            psi = None
            with suppress(ScaleinvError):
                psi = learn(study).psi
            return psi, skipped(study.batch)

        def finished(found: tuple[Mother | None, dict[Sample, str]]) -> None:
            self.psi, self.relearning = found[0], False
            self.problems.update(found[1])
            self.problems_changed.emit()

        def cancelled() -> None:
            self._learnt_from = ()

        self.jobs.submit("learn", Job(work, finished, lambda reason: finished((None, {})), on_cancel=cancelled))
