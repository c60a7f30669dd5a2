"""The groups' means, and whether they differ."""

from math import isfinite

from scaleinv.analyses.groups import MEASURES, comparisons
from scaleinv.analyses.scaling import exponents
from scaleinv.figure import Figure, Table
from scaleinv.study import Study
from scaleinv.views.fits import fit_text
from scaleinv.views.parts import interval
from scaleinv.views.view import Focus, Show, View


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    results = comparisons(study)
    names = sorted({name for result in results.values() for name in result.means})
    rows = [
        [
            MEASURES[measure],
            *(interval(result.means[name]) if name in result.means else "–" for name in names),
            f"{result.probability:.2g}" if isfinite(result.probability) else "–",
        ]
        for measure, result in results.items()
    ]
    note = (
        f"Means of the images' own values ({fit_text(study, exponents(study))}). "
        "Probabilities are from dealing the groups at random, not corrected for the number of tests."
    )
    numbers = [
        [MEASURES[measure], name, *mean.as_dict().values(), result.probability]
        for measure, result in results.items()
        for name, mean in result.means.items()
    ]
    unrounded = Table("", ["measure", "group", "mean", "low", "high", "probability"], numbers)
    return Figure([Table("", ["Measure", *names, "Probability"], rows, numbers=unrounded)], note)


VIEW = View("Differences", "The mean of each group's images, ± its 95% interval.", draw)
