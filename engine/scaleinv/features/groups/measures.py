"""The choice of one column of the table, which several panels share."""

from dataclasses import dataclass, replace
from typing import ClassVar

from scaleinv.features.contract import Column
from scaleinv.features.groups.analysis import Comparison, Test
from scaleinv.features.groups.table import columns, offered_columns
from scaleinv.features.shared.length_columns import handy_unit
from scaleinv.model.document import Controls
from scaleinv.model.options import option, refuse_unknown

# τ₂ is 2H, and the spectral exponent 2H + 2. Their tests are only in results.json.
REPEATS_OF_H = ("tau_2", "spectral_exponent")


@dataclass(frozen=True)
class Measure(Controls):
    name: ClassVar = "measure"
    measure: str = option(
        "hurst",
        "Measure",
        "Which measure to draw.",
        suggestions=lambda study: {
            one.key: one.heading for one in offered_columns(study) if one.tested and one.key not in REPEATS_OF_H
        },
    )

    @property
    def column(self) -> Column:
        known = {column.key: column for column in columns()}
        refuse_unknown("measure", [self.measure], known)
        return known[self.measure]


@dataclass(frozen=True)
class Tested:
    """A measure, in a unit that suits it."""

    key: str
    heading: str
    unit: float
    decimals: int

    def test(self, found: Comparison) -> Test:
        test = found.tests[self.key]
        return replace(test, values=test.values / self.unit, allowed=test.allowed / self.unit)


def tested_measures(found: Comparison) -> list[Tested]:
    tested = (one for one in found.table.columns if one.key in found.tests)
    return [Tested(one.key, *handy_unit(one.heading, found.tests[one.key].values), one.decimals) for one in tested]
