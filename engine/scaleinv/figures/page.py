"""The physical size of an exported figure."""

from dataclasses import dataclass

from scaleinv.errors import ScaleinvError
from scaleinv.figures.description import Figure, Table
from scaleinv.model.composition import DPIS, FONT_SIZES, WIDTHS_MM

SINGLE_COLUMN_MM, DOUBLE_COLUMN_MM = 85.0, 180.0


@dataclass(frozen=True)
class Page:
    width_mm: float | None = None  # None is one column for a lone plot or picture, and two for the rest
    dpi: int = 300
    font_size: float = 8.0
    caption: bool = False  # write the panel's note under the figure
    font: str = ""  # one of `fonts.installed_fonts()`, which is checked when it is drawn

    def __post_init__(self) -> None:
        for name, value, (low, high) in (
            ("the width in mm", SINGLE_COLUMN_MM if self.width_mm is None else self.width_mm, WIDTHS_MM),
            ("dpi", self.dpi, DPIS),
            ("the font size", self.font_size, FONT_SIZES),
        ):
            if not low <= value <= high:
                raise ScaleinvError(f"{name} must be from {low} to {high}, not {value:g}")

    def width_for(self, figure: Figure) -> float:
        lone = len(figure.printed) == 1 and not isinstance(figure.printed[0], Table)
        return self.width_mm or (SINGLE_COLUMN_MM if lone else DOUBLE_COLUMN_MM)
