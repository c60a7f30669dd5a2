"""Opening and saving in the window: projects, recent files, and the question about unsaved changes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from scaleinv import features
from scaleinv.model.document import Document
from scaleinv.model.image import printable
from scaleinv.model.locating import locate, missing
from scaleinv.model.project import (
    SUFFIX,
    FolderGone,
    Project,
    SavedElsewhere,
    Seen,
    is_project,
    load_project,
    save_project,
)
from scaleinv.model.sample import Sample
from scaleinv_gui.dialogs.messages import ask, choose_save_path, sentence
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.preferences import preferences
from scaleinv_gui.state.session import Session

FILTER = f"Scaleinv projects (*{SUFFIX})"
MOST_RECENT = 10
MOST_NAMED = 8


class Refusal(NamedTuple):
    reason: str
    can_overwrite: bool


class Projects(QObject):
    """`window` also saves and restores its layout."""

    def __init__(self, session: Session, window: Any) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.path: Path | None = None
        self._seen: Seen = {}
        self._session.changed.connect(self._show_title)
        self._session.started_afresh.connect(self._forget_path)

    @property
    def recent(self) -> list[str]:
        stored: Any = preferences().value("recent", [], list)
        return [unquote(path, errors="surrogateescape") for path in stored]

    def open(self, paths: Sequence[str], add: bool = False) -> None:
        """Images, folders or a project."""
        if project := next(filter(is_project, paths), None):
            load = partial(self.when_saved, lambda: self.load(Path(project).absolute()))
            if add:
                self._session.in_turn(load)
            else:
                load()
        elif add:
            self._session.open(paths, add=True)
        else:
            self.when_saved(lambda: self._session.open(paths, then=lambda: self._remember(paths)))

    def choose_project(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Open a project", "", FILTER)[0]:
            self.open([path])

    def load(self, path: Path, recovered: Callable[[], object] | None = None) -> None:
        seen: Seen = {}

        def loaded(project: Project) -> None:
            self._session.start_afresh(project.document, saved=recovered is None)
            self._window.restore_layout(project.layout)
            if recovered:
                recovered()
            else:
                self._seen = seen
                self._now_at(path)
            self._name_missing()

        self._session.run_opening(lambda job: load_project(path, features.control_types(), job.progress, seen), loaded)

    def snapshot(self) -> Project:
        session = self._session
        document = session.document
        # The wavelet in the project stays if it is in use, or if it could not be learnt again.
        if session.psi and not (session.relearning or document.settings.wavelet == "saved" or missing(document.ticked)):
            document = replace(document, saved_wavelet=session.psi)
        return Project(document, self._window.saved_layout())

    def save(self, then: Callable[[], object] = lambda: None, path: Path | None = None) -> None:
        path = path or self.path or self._choose_path()
        if path is None:
            return
        session, seen = self._session, self._seen
        project, history, before = self.snapshot(), session.history, session.document

        def work(job: Job) -> Document | Refusal:
            try:
                return save_project(path, project, seen)
            except (SavedElsewhere, FolderGone) as error:
                return Refusal(str(error), isinstance(error, SavedElsewhere))

        def ended(outcome: Document | Refusal) -> None:
            # A set opened during a slow save must not take this file's name, or the next save would overwrite it.
            current = session.history is history
            if isinstance(outcome, Refusal):
                return self._refused(outcome, path, then) if current else session.failed.emit(outcome.reason)
            if current:
                if outcome is not project.document and session.document.same_work(before):  # its files have moved
                    now = replace(session.document, compositions=outcome.compositions)
                    session.show(replace(now, entries=outcome.entries, settings=outcome.settings, pins=outcome.pins))
                session.mark_saved(outcome)
                self._now_at(path)
            session.said.emit(f"Saved {printable(str(path))}")
            then()

        session.jobs.submit(f"write {path}", Job(work, ended, session.failed.emit, quiet=True, writes=True))

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        if path := self._choose_path():
            self.save(then, path)

    def _refused(self, refusal: Refusal, path: Path, then: Callable[[], object]) -> None:
        def overwrite() -> None:
            self._seen.clear()
            self.save(then, path)

        answers: dict[str, Callable[[], object] | None] = {"Save as…": lambda: self.save_as(then)}
        if refusal.can_overwrite:
            answers["Replace their changes"] = overwrite
        ask(self._window, sentence(printable(refusal.reason)), {**answers, "Cancel": None})

    def when_saved(self, go_on: Callable[[], object]) -> None:
        if self._session.unsaved:
            answers = {"Save": lambda: self.save(lambda: self.when_saved(go_on)), "Discard": go_on, "Cancel": None}
            ask(self._window, "Save your changes as a project?", answers)
        else:
            go_on()

    def locate_missing(self) -> None:
        session = self._session
        folder = QFileDialog.getExistingDirectory(self._window, "Where are the images now?")
        if not folder:
            return
        entries = session.document.entries

        def located(found: dict[Sample, Sample]) -> None:
            session.show(session.document.with_samples(lambda sample: found.get(sample, sample)))
            self._name_missing()

        session.run_opening(lambda job: locate(entries, folder, job.progress), located)

    def _name_missing(self) -> None:
        if lost := missing(self._session.document.entries):
            names = [sample.name for sample in lost[:MOST_NAMED]] + (["…"] if len(lost) > MOST_NAMED else [])
            text = f"Missing images ({len(lost):,}):\n\n" + "\n".join(names)
            details = "\n".join(printable(sample.image.path) for sample in lost[:1000])
            ask(self._window, text, {"Locate…": self.locate_missing, "Go on without them": None}, details)

    def _choose_path(self) -> Path | None:
        return choose_save_path(self._window, "Save the project", str(self.path or f"project{SUFFIX}"), FILTER, SUFFIX)

    def _now_at(self, path: Path) -> None:
        self.path = path
        self._remember([str(path)])
        self._show_title()

    def _forget_path(self) -> None:
        self.path, self._seen = None, {}
        self._show_title()

    def _remember(self, paths: Sequence[str]) -> None:
        if len(paths) == 1:
            newest = str(Path(paths[0]).absolute())
            recent = list(dict.fromkeys([newest, *self.recent]))[:MOST_RECENT]
            # Qt would drop the bytes of a name that are not text.
            preferences().setValue("recent", [quote(path, errors="surrogateescape") for path in recent])

    def _show_title(self) -> None:
        name = f"{printable(self.path.stem)} – " if self.path else ""
        self._window.setWindowTitle(f"{'*' if self._session.unsaved else ''}{name}Scaleinv")
