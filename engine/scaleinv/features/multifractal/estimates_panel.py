"""The numbers of the multifractal analysis, with their intervals."""

from math import isfinite

from scaleinv.compute.study import Study
from scaleinv.estimators.multifractal import Multifractal, multifractal
from scaleinv.estimators.scaling.exponents import hurst_scaling
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.scaling_plots import Scope, analysed, doubt, of_image
from scaleinv.features.shared.wording import sentences
from scaleinv.figures.description import Figure, Table, number
from scaleinv.figures.parts import counted, interval


def draw(study: Study, shown: Scope) -> Figure:
    study, image = analysed(study, shown)
    result = multifractal(study)
    scaling = result.scaling
    main = hurst_scaling(study)
    named = {"H": main.fit.hurst, "H as recorded": main.fit.recorded_hurst}
    if main.dimension:
        named["fractal dimension"] = main.dimension
    named["intermittency τ₂ − 2τ₁"] = result.judged.intermittency
    named |= {name: result.cumulants[k] for k, name in enumerate(("c₁", "c₂", "c₃"))}
    named |= {f"log-normal {name}": result.log_normal[k] for k, name in enumerate(("c₁", "c₂"))}
    if result.log_poisson:
        named |= {f"log-Poisson {name}": result.log_poisson[k] for k, name in enumerate(("γ", "β", "D∞"))}
    named["bend of the fit"] = scaling.bend
    named |= {f"τ at p = {order:g} (leaders)": scaling.tau[k] for k, order in enumerate(scaling.orders)}
    rows: list[list[str | float]] = [[name, *map(float, one.as_dict().values())] for name, one in named.items()]
    kind = "Plain leaders" if study.settings.leaders == "plain" else f"{study.settings.leaders}-leaders"
    test = f" Test probability {result.probability:.2g}." if isfinite(result.probability) else ""
    integrated = f", integrated by γ = {result.integration:g}" if isfinite(result.integration) else ""
    note = (
        f"{result.verdict}{test} {kind}{integrated}; minimal regularity {number(result.minimal_regularity, 2)}. "
        f"Flat areas left out: {result.flat_share:.1%}."
    )
    table = Table("", ["Quantity", "Value", "95% low", "95% high"], rows)
    return Figure([table], sentences(main.warning, note), answer=of_image(study, image, _answer(result, doubt(main))))


def _answer(result: Multifractal, fault: str) -> str:
    if fault:
        return f"These estimates are unsafe ({fault})."
    quoted = f"c₁ = {interval(result.cumulants[0], 2)} and c₂ = {interval(result.cumulants[1])}"
    if wild := result.judged.wild:
        quoted += f" without {counted(len(wild), 'outlier')}"
    return f"{quoted}, and it is {'' if result.is_multifractal else 'not shown to be '}multifractal."


PANEL = Panel(
    "estimates",
    "Estimates",
    "Intervals resample the independent units, or blocks of an image if there is only one.",
    draw,
    ("Measure", 1, 0),
    Scope,
    selects=True,
    in_report=InReport(9, controls={"only_selected": False}),
    fits=True,
    learns=False,
)
