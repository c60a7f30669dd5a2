"""The manual, as it was installed with the program."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QTextBrowser, QWidget

from scaleinv_gui.state.glossary import manual_page
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session

PAGES = {
    "tutorial.md": "Tutorials",
    "panels.md": "Panels",
    "glossary.md": "Glossary",
    "formats.md": "Formats and limits",
    "regions.md": "Regions",
    "studies.md": "Groups and subjects",
    "projects.md": "Projects",
    "exports.md": "Exports",
    "figures.md": "Composing figures",
    "stimuli.md": "Stimuli",
    "commands.md": "Commands",
    "api.md": "Python",
    "exponents.md": "Exponents",
    "maps.md": "Maps and boxes",
    "heights.md": "Heights",
    "method.md": "Method",
    "independence.md": "Independence",
    "calibration.md": "Calibration",
    "paper.md": "The paper",
    "performance.md": "Performance",
}
PICTURE_WIDTH = 760


class Manual(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Scaleinv manual")
        self.resize(1020, 660)
        self._session, self._heading = session, ""
        self.contents, self.page = QListWidget(), QTextBrowser(openLinks=False)
        self.contents.addItems(list(PAGES.values()))
        self.contents.setFixedWidth(160)
        self.contents.itemActivated.connect(self._on_chosen)
        self.contents.itemClicked.connect(self._on_chosen)
        self.page.anchorClicked.connect(self._on_link)
        self.page.document().setDocumentMargin(14)
        layout = QHBoxLayout(self)
        layout.addWidget(self.contents)
        layout.addWidget(self.page, 1)

    def show_page(self, name: str, heading: str = "") -> None:
        def read(job: Job) -> tuple[str, dict[str, QImage]]:
            text, pictures = manual_page(name).read_text("utf-8"), manual_page("images").iterdir()
            used = (path for path in pictures if f"images/{path.name}" in text)
            smooth = Qt.TransformationMode.SmoothTransformation
            return text, {f"images/{path.name}": QImage(path).scaledToWidth(PICTURE_WIDTH, smooth) for path in used}

        self._heading = heading
        self.contents.setCurrentRow(list(PAGES).index(name))
        self._session.jobs.submit("manual", Job(read, self._display, self._session.failed.emit, quiet=True))
        self.show()
        self.raise_()

    def _display(self, page: tuple[str, dict[str, QImage]]) -> None:
        document = self.page.document()
        self.page.setMarkdown(page[0])
        for address, picture in page[1].items():
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(address), picture)
        document.markContentsDirty(0, document.characterCount())
        block = document.begin()
        while self._heading and block.isValid():
            if (
                block.blockFormat().headingLevel()
                and block.text().lower().replace(" ", "-").replace(".", "") == self._heading
            ):
                self.page.verticalScrollBar().setValue(int(document.documentLayout().blockBoundingRect(block).top()))
            block = block.next()

    def _on_chosen(self) -> None:
        self.show_page(list(PAGES)[self.contents.currentRow()])

    def _on_link(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif (name := link.path() or list(PAGES)[self.contents.currentRow()]) in PAGES:
            self.show_page(name, link.fragment())
