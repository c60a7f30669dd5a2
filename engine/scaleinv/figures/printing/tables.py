"""A table on an exported page. One that is too wide goes on below, repeating its first column."""

from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from scaleinv.figures.blocks import column_blocks
from scaleinv.figures.description import Table
from scaleinv.figures.printing.lettering import em, line_height, width_of, wrapped

MOST_ROWS = 60
# Cells wrap at the first of these widths that lets the table fit, or else at the one that keeps it shortest.
WIDEST_EMS = (30, 13, 9.5, 8.5)
WIDEST_GAP_EMS = 6


class PrintedTable:
    def __init__(self, canvas: Canvas, table: Table, title: str, width: float) -> None:
        self._canvas, self._table, self.width, self.height = canvas, table, width, 0.0
        self._texts: list[tuple[float, float, str, str]] = []  # (x, depth, text, alignment)
        self._rules: list[float] = []
        self._fills: list[tuple[float, float, float, float, str]] = []  # (x, depth, width, height, colour)
        gap = 0.9 * em()
        rows = [table.columns, *map(table.texts, table.rows[:MOST_ROWS])]
        tried = []
        for ems in WIDEST_EMS:
            cells = [[wrapped(text, min(ems * em(), (width - gap) / 2)) for text in row] for row in rows]
            widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
            blocks = column_blocks(table, [one + gap for one in widths], width + gap)
            if len(blocks) == 1:
                break
            lines = sum(max(row[c].count("\n") + 1 for c in block) for block in blocks for row in cells)
            tried.append((lines, cells, widths, blocks))
        else:
            _, cells, widths, blocks = min(tried, key=lambda one: one[0])
        # Columns that are far apart are hard to read across.
        spread = max(sum(widths[c] + WIDEST_GAP_EMS * em() for c in block) for block in blocks)
        self._span = min(width, spread)
        self._line(title)
        for place, block in enumerate(blocks):
            self.height += em() * bool(place)
            self._block(block, cells, widths)
        self._key()
        if len(table.rows) > MOST_ROWS:
            self._line(f"The first {MOST_ROWS} of {len(table.rows):,} rows; the CSV has them all.")

    def _line(self, text: str) -> None:
        if text := wrapped(text, self.width):
            self._texts.append((0, self.height, text, "left"))
            self.height += (text.count("\n") + 1) * line_height()

    def _key(self) -> None:
        left = 0.0
        for colour, meaning in self._table.key.items():
            width = width_of(meaning)
            if left and left + width > self.width:
                left, self.height = 0.0, self.height + line_height() + 0.3 * em()
            self._fill(left, width, line_height(), colour)
            self._texts.append((left, self.height, meaning, "left"))
            left += width + em()
        self.height += (line_height() + 0.3 * em()) * bool(self._table.key)

    def _fill(self, left: float, width: float, height: float, colour: str) -> None:
        margin = 0.25 * em()
        self._fills.append((left - margin, self.height + 0.08 * em(), width + 2 * margin, height, colour))

    def _block(self, columns: list[int], cells: list[list[str]], widths: list[float]) -> None:
        gap = (self._span - sum(widths[c] for c in columns)) / max(len(columns) - 1, 1)
        for number, row in enumerate(cells):
            if number < 2:
                self._rule()
            left, height = 0.0, max(row[column].count("\n") + 1 for column in columns) * line_height()
            for column in columns:
                if colour := self._table.fills.get((number - 1, column)):
                    self._fill(left, widths[column], height, colour)
                numeric = self._table.is_numeric(column)
                self._texts.append(
                    (left + widths[column] * numeric, self.height, row[column], "right" if numeric else "left")
                )
                left += widths[column] + gap
            self.height += height + 0.15 * em()
        self._rule()

    def _rule(self) -> None:
        self._rules.append(self.height + 0.2 * em())
        self.height += 0.4 * em()

    def place(self, left: float, top: float) -> None:
        inches = self._canvas.dpi_scale_trans
        for x, depth, width, height, colour in self._fills:
            corner = (left + x, top - depth - height)
            self._canvas.add_artist(Rectangle(corner, width, height, transform=inches, facecolor=colour, linewidth=0))
        for x, depth, text, alignment in self._texts:
            for number, line in enumerate(text.split("\n")):
                self._canvas.text(
                    left + x, top - depth - em() - number * line_height(), line, ha=alignment, transform=inches
                )
        for depth in self._rules:
            rule = Line2D([left, left + self._span], [top - depth] * 2, transform=inches, color="black", linewidth=0.5)
            self._canvas.add_artist(rule)
