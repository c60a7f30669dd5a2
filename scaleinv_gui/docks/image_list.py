"""The list model behind the Images dock. Thumbnails are made only for the rows on screen."""

import html
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from cachetools import LRUCache
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QColor, QPixmap

from scaleinv.errors import ImageError
from scaleinv.features.shared.looks import display_gamma, is_linear, small_colours
from scaleinv.figures.description import display_limits
from scaleinv.maths.arrays import Array
from scaleinv.model.channels import is_measured
from scaleinv.model.document import Document
from scaleinv.model.image import printable
from scaleinv.model.preparation import Reading
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.settings import Settings
from scaleinv_gui.canvas.raster import screen_image
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session

THUMBNAIL = 40
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
PROBLEM_COLOUR = "#d55e00"


def thumbnail(sample: Sample, channel: str) -> Array | None:
    """8-bit grey or RGB at twice the size shown or more, for dense screens; None if the image cannot be read."""
    try:
        if channel == "luminance" and (coloured := small_colours(sample, 4 * THUMBNAIL)) is not None:
            return coloured
        if sample.cut and 0 not in sample.shape:
            luminance = Reading(channel, False, False, False).shared_scene(sample.image).values[sample.cut]
        else:
            luminance = sample.image.luminance(channel)
    except ImageError:
        return None
    step = max(1, max(luminance.shape) // (4 * THUMBNAIL))
    small = luminance[::step, ::step].astype(np.float64)
    low, high = display_limits(small)
    grey = np.nan_to_num(np.clip((small - low) / (high - low), 0, 1))
    gamma = display_gamma(small, (low, high)) if is_linear(sample.image, Settings(channel=channel)) else 1
    return (255 * grey**gamma).astype(np.uint8)


class ImageList(QAbstractListModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._document = session.document
        self._thumbnails: LRUCache[Sample, QPixmap] = LRUCache(1000)
        self._channel = session.document.settings.channel  # of the thumbnails
        self._wanted: dict[Sample, None] = {}
        self._loading = False
        self.opening = False
        self._filter = ""
        self._grouped = False
        self.places: list[int] = []  # in the document's entries, for each row
        self._blank = QPixmap(THUMBNAIL, THUMBNAIL)
        self._blank.fill(QColor(128, 128, 128, 40))
        session.changed.connect(self._follow)
        session.listed.connect(self._show_names)
        session.problems_changed.connect(self._repaint)

    def problem(self, sample: Sample) -> str:
        return (
            sample.image.problem or (sample.region and sample.region.problem) or self._session.problems.get(sample, "")
        )

    def sample(self, index: Index) -> Sample:
        return self._document.entries[self.places[index.row()]].sample

    def index_of(self, sample: Sample) -> QModelIndex:
        entries = self._document.entries
        return self.index(next((row for row, place in enumerate(self.places) if entries[place].sample == sample), -1))

    def set_filter(self, text: str) -> None:
        self._filter = text.strip().casefold()
        self._list(self._document)

    def _list(self, document: Document) -> None:
        entries, text = document.entries, self._filter
        places = [
            k
            for k, e in enumerate(entries)
            if not text or text in f"{e.name}\n{e.labels.group}\n{e.labels.subject}".casefold()
        ]
        self._grouped = len({entry.labels.group for entry in entries}) > 1
        if places == self.places:
            self._document = document
            self._repaint()
        else:
            self.beginResetModel()
            self._document, self.places = document, places
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.places)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if self.opening:
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        sample = self.sample(index)
        if role == Role.DisplayRole:
            # A region's name comes first, where a long file name cannot push it out of sight.
            region = self._document.entries[self.places[index.row()]].labels.region
            return f"{f'{region} · ' if region else ''}{sample.image.name}\n{self._details(index)}"
        if role == Role.CheckStateRole:
            return (
                Qt.CheckState.Unchecked
                if self.places[index.row()] in self._document.unticked
                else Qt.CheckState.Checked
            )
        if role == Role.DecorationRole:
            return self._blank if self.opening else self._thumbnail(sample)
        if role == Role.ToolTipRole:
            return f"<p>{html.escape(printable(sample.image.path))}<br>{html.escape(self._details(index))}</p>"
        if role == Role.ForegroundRole and self.problem(sample):
            return QColor(PROBLEM_COLOUR)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.tick({self.places[index.row()]}, Qt.CheckState(value) == Qt.CheckState.Checked)
        return True

    def tick(self, places: set[int], ticked: bool) -> None:
        if self.opening:  # the rows are not yet those of the session's document
            return
        unticked = self._document.unticked
        self._session.edit(partial(replace, unticked=unticked - places if ticked else unticked | places), "tau")

    def _details(self, index: Index) -> str:
        entry = self._document.entries[self.places[index.row()]]
        if self.opening:
            return "opening…"
        if problem := self.problem(entry.sample):
            return f"✗ {problem}"
        if not is_measured(entry.image, self._document.settings.channel):
            return "not the chosen Channel"
        image, (rows, columns) = entry.image, entry.sample.shape
        region = "region" if entry.sample.region and not entry.labels.region else ""
        group = entry.labels.group if self._grouped and not image.made_from else ""
        return ", ".join(filter(None, [group, entry.labels.subject, region, f"{columns}×{rows}", image.kind]))

    def _show_names(self, entries: tuple[Entry, ...] | None) -> None:
        """A set's names are listed at once, and can be used when their headers have been read."""
        self.opening = entries is not None
        self._list(self._session.document if entries is None else Document(entries))

    def _follow(self) -> None:
        before, now = self._document, self._session.document
        if now.settings.channel != self._channel:
            self._channel = now.settings.channel
            self._thumbnails.clear()
        if self.opening:
            return
        if now.entries is not before.entries:
            self._list(now)
        self._document = now
        if (now.unticked, now.settings.channel) != (before.unticked, before.settings.channel):
            self._repaint()

    def _repaint(self) -> None:
        if self.rowCount():
            self.dataChanged.emit(self.index(0), self.index(self.rowCount() - 1))

    def _thumbnail(self, sample: Sample) -> QPixmap:
        if sample in self._thumbnails:
            return self._thumbnails[sample]
        self._wanted[sample] = None
        if not self._loading:
            self._loading = True
            QTimer.singleShot(0, self, self._load_wanted)
        return self._blank

    def _load_wanted(self) -> None:
        # Rows that have been scrolled past are forgotten; those on screen ask again when repainted.
        samples, channel = list(self._wanted)[-8:], self._channel
        self._wanted.clear()

        def loaded(pictures: list[Array | None]) -> None:
            if channel == self._channel:
                for sample, picture in zip(samples, pictures, strict=True):
                    self._thumbnails[sample] = self._blank if picture is None else _pixmap(picture)
            self._loading = False
            self._repaint()

        def work(job: Job) -> list[Array | None]:
            return [thumbnail(sample, channel) for sample in samples if not job.stopped]

        job = Job(work, loaded, lambda reason: loaded([None] * len(samples)), quiet=True)
        self._session.jobs.submit("thumbnails", job)


def _pixmap(pixels: Array) -> QPixmap:
    side = 2 * THUMBNAIL
    image = screen_image(pixels).scaled(
        side, side, Qt.AspectRatioMode.KeepAspectRatioByExpanding, Qt.TransformationMode.SmoothTransformation
    )
    pixmap = QPixmap.fromImage(image.copy((image.width() - side) // 2, (image.height() - side) // 2, side, side))
    pixmap.setDevicePixelRatio(2)
    return pixmap
