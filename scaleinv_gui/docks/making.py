"""The Make workspace: an image with chosen statistics, which follows its sliders."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QScrollArea, QSpinBox, QStackedWidget, QVBoxLayout, QWidget

from scaleinv.features.stimuli.making import Photographs, make
from scaleinv.features.stimuli.measuring import matching, measured
from scaleinv.features.stimuli.photographs import Photograph, photographs_of
from scaleinv.features.stimuli.rows import equated_rows
from scaleinv.features.stimuli.stimulus import FROM_A_PHOTOGRAPH, MOST_SEEDS, Seeds, Stimulus
from scaleinv.features.stimuli.view import (
    ABOUT,
    changes_text,
    differences,
    size_text,
    stimulus_numbers,
    stimulus_picture,
)
from scaleinv.figures.description import Figure
from scaleinv.maths.images.display import Shown
from scaleinv.model.document import moving
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.sample import Entry
from scaleinv_gui.canvas.figure import FigureWidget
from scaleinv_gui.canvas.raster import Drawing, prepare, screen_image
from scaleinv_gui.dialogs.messages import sentence
from scaleinv_gui.docks.actual_size import ActualSize
from scaleinv_gui.docks.stimulus_form import StimulusForm
from scaleinv_gui.docks.workspace import Workspace
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import FOLLOW_SECONDS, Session
from scaleinv_gui.widgets import emphasised, plain_label, push, row

MAKE = "Make"
SIDE_EMS = 21
SAVING = "Write PNG files and a table, over a grid of values and seeds, and from every ticked photograph"
UNROUNDED = (
    "<p>Tick this many exact images, with no clipping, gamma or rounding, in place of those in the list. "
    "To analyse what a display would get, save a batch and open it.</p>"
)
Made = tuple[Stimulus, Shown, Drawing, QImage]


class Making(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session, MAKE)
        self.shown: Shown | None = None  # set only while it matches the controls
        self._asked: tuple[Any, ...] = ()
        self._in_set: list[Entry] = []
        self._chose_haar = False
        self._matched: Stimulus | None = None

    def build(self) -> None:
        if self.centralWidget():
            return
        self.form, self.picture, self.numbers = StimulusForm(self._session), FigureWidget(), FigureWidget()
        self.heading, self.message, self.note = plain_label(), plain_label(), plain_label()
        self.changes, self.extent, self.actual = plain_label(), plain_label(wrap=False), ActualSize()
        self.one_to_one = QCheckBox("One pixel to one")
        self.one_to_one.setToolTip("Show each pixel on one of this screen's")
        self.count = QSpinBox(minimum=1, maximum=MOST_SEEDS, suffix=" seeds")
        self.count.setKeyboardTracking(False)
        self.match = push("Match the set", self._match, "Take H and c₂ from the ticked images")
        self.explore = push("Analyse unrounded", self._explore, UNROUNDED)
        self.save = push("Save a batch…", self._save, SAVING)
        self._lay_out()
        self.count.valueChanged.connect(self._change_count)
        self.one_to_one.toggled.connect(self._turn)
        self.picture.pointed.connect(self._session.said)
        self._session.changed.connect(self._follow)
        self._session.resumed.connect(self._follow)

    def _lay_out(self) -> None:
        line = self.fontMetrics().height()
        self.heading.setFont(emphasised(self.font(), 1.05))
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.numbers.setFixedHeight(11 * line)
        self._middle = QStackedWidget()
        for page in (self.picture, self.actual, self.message):
            self._middle.addWidget(page)
        self._exploring = row(self.count, self.explore)
        controls = QVBoxLayout(side := QWidget())
        controls.setContentsMargins(0, 0, 6, 0)
        for part in (self.form, row(self.match, self.save), self.changes, self._exploring, self.numbers):
            controls.addWidget(part)
        controls.addWidget(self.note, 1)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        scroll.setWidget(side)
        scroll.setFixedWidth(SIDE_EMS * line)
        stage = QVBoxLayout()
        stage.addWidget(self.heading)
        stage.addWidget(self._middle, 1)
        stage.addLayout(foot := QHBoxLayout())
        foot.addWidget(self.extent, 1)
        foot.addWidget(self.one_to_one)
        self.setCentralWidget(centre := QWidget())
        layout = QHBoxLayout(centre)
        layout.addWidget(scroll)
        layout.addLayout(stage, 1)

    def showEvent(self, event: QShowEvent) -> None:
        self.build()
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._asked = ()
            for channel in ("stimulus", "stimulus numbers"):
                self._session.jobs.drop(channel)

    @property
    def photographs(self) -> Photographs:
        """The ticked images that can be read, if the kind takes any."""
        if self.form.stimulus.kind not in FROM_A_PHOTOGRAPH:
            return ()
        settings, images = self._session.document.settings, (one.image for one in self._session.study.samples)
        return photographs_of((image for image in images if not image.problem), settings.channel, settings.srgb)

    def _selected(self, among: Photographs) -> Photograph | None:
        """Or the first, if the selected image is not among them."""
        sample = self._session.document.selected_sample
        return next((one for one in among if sample and one.image == sample.image), among[0] if among else None)

    def _change_count(self, count: int) -> None:
        self._session.edit(moving(Seeds, count=count))

    def _follow(self) -> None:
        if not self.isVisible():
            return
        stimulus, among, session = self.form.stimulus, self.photographs, self._session
        photograph = self._selected(among)
        self.changes.setVisible(stimulus == self._matched)
        self.match.setEnabled(bool(session.study.samples))
        with QSignalBlocker(self.count):
            self.count.setValue(session.document.controls_of(Seeds).count)
        if (stimulus, photograph, among) == self._asked:
            return
        self._asked, self.shown = (stimulus, photograph, among), None
        self._exploring.setVisible(stimulus.kind not in FROM_A_PHOTOGRAPH)
        self.heading.setText(ABOUT[stimulus.kind])

        def work(job: Job) -> Made:
            shown = make(stimulus, photograph, among, live=True)
            return stimulus, shown, prepare(stimulus_picture(shown)), screen_image(shown.levels)

        def made(outcome: Made) -> None:
            self._display(outcome)
            self.shown = outcome[1]
            self._measure(stimulus, outcome[1], among)

        session.jobs.drop("stimulus numbers")
        session.jobs.submit("stimulus", Job(work, made, self._refuse, self._display, quiet=stimulus.kind != "equated"))

    def _display(self, outcome: Made) -> None:
        stimulus, shown, drawing, image = outcome
        self.picture.display(drawing)
        self.actual.display(image)
        self.extent.setText(size_text(stimulus, shown))
        self.one_to_one.setEnabled(True)
        self._turn()
        self._show_numbers(differences(None) if stimulus.kind == "equated" else stimulus_numbers(stimulus, shown))

    def _turn(self) -> None:
        self._middle.setCurrentWidget(self.actual if self.one_to_one.isChecked() else self.picture)

    def _measure(self, stimulus: Stimulus, shown: Shown, among: Photographs) -> None:
        is_a_set = stimulus.kind == "equated"

        def work(job: Job) -> Figure:
            job.pause(FOLLOW_SECONDS)
            if is_a_set:
                return differences(equated_rows(stimulus, among))
            return stimulus_numbers(stimulus, shown, measured(stimulus, shown))

        self._session.jobs.submit("stimulus numbers", Job(work, self._show_numbers, self._refuse, quiet=not is_a_set))

    def _show_numbers(self, figure: Figure) -> None:
        self.numbers.display(Drawing(figure, {}))
        self.numbers.show()
        self.note.setText(figure.note)

    def _refuse(self, reason: str) -> None:
        self.message.setText(sentence(reason))
        self._middle.setCurrentWidget(self.message)
        self.numbers.hide()
        self.note.clear()
        self.extent.clear()
        self.one_to_one.setEnabled(False)

    def _match(self) -> None:
        session, study = self._session, self._session.study
        kind = "sloped" if self.form.stimulus.kind == "sloped" else "multifractal"

        def work(job: Job) -> tuple[dict[str, float], str]:
            return matching(study, Stimulus(kind=kind).parameters)

        def found(outcome: tuple[dict[str, float], str]) -> None:
            values, caution = outcome
            self.changes.setText(changes_text(self.form.stimulus, values, kind))
            self.form.change(kind=kind, **values)
            self._matched = self.form.stimulus
            self.changes.show()
            session.said.emit(f"Matched to the ticked images. {caution}")

        session.jobs.submit("stimulus match", Job(work, found, session.failed.emit))

    def _explore(self) -> None:
        self.count.interpretText()
        stimulus = self.form.stimulus
        made = synthetic_entries(stimulus.recipe, self.count.value() if stimulus.is_random else 1)
        # Haar is chosen for a tree of blocks, and given up again with it.
        wavelet = None if self._chose_haar else self._session.document.settings.wavelet
        self._session.use_synthetic(made, self._in_set, "haar" if stimulus.recipe.on_blocks else wavelet)
        self._in_set, self._chose_haar = made, stimulus.recipe.on_blocks
        self._session.revealed.emit("tau")

    def _save(self) -> None:
        from scaleinv_gui.dialogs.batch import BatchDialog

        BatchDialog(self._session, self.form.stimulus, self.photographs, self.window()).open()
