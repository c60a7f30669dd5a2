"""The groups' means, and whether they differ."""

from math import isfinite

from scaleinv.compute.study import Study
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.exponents.plots import fit_text
from scaleinv.features.exponents.scaling import exponents
from scaleinv.features.groups.analysis import columns, comparisons, has_groups
from scaleinv.figures.description import Figure, Table
from scaleinv.figures.parts import interval
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    results, headings = comparisons(study), {column.key: column.heading for column in columns()}
    names = sorted({name for result in results.values() for name in result.means})
    rows = [
        [
            headings[measure],
            *(interval(result.means[name]) if name in result.means else "–" for name in names),
            f"{result.probability:.2g}" if isfinite(result.probability) else "–",
        ]
        for measure, result in results.items()
    ]
    note = (
        f"Means of the images' own values ({fit_text(study, exponents(study))}). "
        "Probabilities are from dealing the groups at random, not corrected for the number of tests."
    )
    # Holding each test to 5% over their number keeps false alarms under 5% for them all.
    apart = [headings[key] for key, result in results.items() if result.probability < 0.05 / len(results)]
    answer = f"The groups differ in {', '.join(apart)}." if apart else "No measure is shown to differ."
    if len(names) < 2:
        answer = "These are the means of the one group."
    numbers = [
        [headings[measure], name, *mean.as_dict().values(), result.probability]
        for measure, result in results.items()
        for name, mean in result.means.items()
    ]
    unrounded = Table("", ["measure", "group", "mean", "low", "high", "probability"], numbers)
    return Figure([Table("", ["Measure", *names, "Probability"], rows, numbers=unrounded)], note, answer=answer)


PANEL = Panel(
    "group_tests",
    "Differences",
    "The mean of each group's images, ± its 95% interval.",
    draw,
    ("Compare", 0, 1),
    in_report=InReport(19, wanted=has_groups),
    fits=True,
    learns=False,
)
