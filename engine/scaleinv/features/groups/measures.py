"""The choice of one column of the table, which several panels share."""

from dataclasses import dataclass
from typing import ClassVar

from scaleinv.features.contract import Column
from scaleinv.features.groups.table import columns, offered_columns
from scaleinv.model.document import Controls
from scaleinv.model.options import option, refuse_unknown


@dataclass(frozen=True)
class Measure(Controls):
    name: ClassVar = "measure"
    measure: str = option(
        "hurst",
        "Measure",
        "Which measure to draw.",
        suggestions=lambda study: {column.key: column.heading for column in offered_columns(study) if column.tested},
    )

    @property
    def column(self) -> Column:
        known = {column.key: column for column in columns()}
        refuse_unknown("measure", [self.measure], known)
        return known[self.measure]
