"""Each key of results.json, as a function of a study."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from operator import attrgetter
from typing import Any

from scaleinv.analyses.cascade import cascade
from scaleinv.analyses.claims import claims
from scaleinv.analyses.contest import contest
from scaleinv.analyses.groups import comparisons, curve_probability, group_studies, image_table
from scaleinv.analyses.independence import fitted, measured_sources, remaining_information
from scaleinv.analyses.information import information
from scaleinv.analyses.instrument import allowance, allowed_text
from scaleinv.analyses.multifractal import multifractal
from scaleinv.analyses.reconstruction import singular_manifold
from scaleinv.analyses.scales import scale_unit
from scaleinv.analyses.scaling import Scaling, exponents, fractal_dimension
from scaleinv.analyses.spectrum import amplitude_slope, predicted_spectrum, spectrum, window_spectrum
from scaleinv.analyses.stability import probe
from scaleinv.analyses.synthesis import compared_exponents, drawn
from scaleinv.analyses.wavelet import alignment_control, block_family, learn
from scaleinv.errors import ScaleinvError
from scaleinv.maths.overlaps import first_detector_overlaps, orthogonality_errors
from scaleinv.maths.resampling import Estimate
from scaleinv.settings import NOISES, SHIFTS
from scaleinv.sources import Source
from scaleinv.study import Study

MANIFOLD_SHARES = (0.05, 0.1, 0.2, 0.4)


def location(source: Source) -> dict[str, Any]:
    return {"path": source.path, "page": source.page} if source.page_name else {"path": source.path}


def _wavelet(study: Study) -> dict[str, Any]:
    learnt = learn(study)
    return {
        "edge_overlap": learnt.psi.edge_overlap,
        "chance_probability": learnt.mean.chance,
        "stands_out": learnt.stands_out,
        "images": learnt.mean.images,
        "left_out": [source.path for source in learnt.mean.left_out],
        "scrambled_edge_overlap": alignment_control(study).psi.edge_overlap if study.settings.align else None,
    }


def _fit(result: Scaling) -> dict[str, Any]:
    return {
        "wavelet": result.fit.estimator.wavelet,
        "estimator": result.fit.estimator.statistic.name,
        "average": "pooled" if result.fit.estimator.pooled else "images",
        "moment_scales_px": result.fit.rungs,
        "levels": result.levels,
        "bend": result.bend.as_dict(),
        "power_law": result.power_law,
        "warning": result.warning,
        "images": result.images,
        "left_out": [source.path for source in result.fit.left_out],
    }


def _hurst(study: Study) -> dict[str, Any]:
    result = exponents(study.varied(orders=(1, 2)))
    hurst, allowed, broken, (pixel, unit) = result.fit.hurst, allowance(result.fit), result.broken, scale_unit(study)
    dimension = fractal_dimension(hurst)
    return {
        **hurst.as_dict(),
        "dimension": dimension and dimension.value,
        "dimension_low": dimension and dimension.low,
        "dimension_high": dimension and dimension.high,
        "reason": "" if dimension else "only a surface with H between 0 and 1 has a fractal dimension",
        "blur": allowed.blur,
        "noise": allowed.noise,
        "allowed_for": allowed_text(study, result.fit),
        "left_out_shares": allowed.left_out,
        "break": broken
        and {
            "scale": pixel * broken.scale,
            "hump": broken.hump,
            "fine": broken.fine.as_dict(),
            "coarse": broken.coarse.as_dict(),
        },
        "scales": [pixel * scale for scale in result.fit.fitted],
        "unit": unit,
        **_fit(result),
    }


def _tau(study: Study) -> dict[str, Any]:
    return _curve(exponents(study))


def _curve(result: Scaling) -> dict[str, Any]:
    return {"p": result.orders, **result.tau.as_dict(), "critical_order": result.critical_order, **_fit(result)}


def _named(names: Iterable[str], estimate: Estimate) -> dict[str, Any]:
    return {name: estimate[place].as_dict() for place, name in enumerate(names)}


def _log_cumulants(study: Study) -> dict[str, Any]:
    result = multifractal(study)
    return {
        **_named(("c1", "c2", "c3"), result.cumulants),
        "multifractal": result.is_multifractal,
        "probability": result.probability,
        "verdict": result.verdict,
        "margin": result.margin,
        "h_min": result.minimal_regularity,
        "integration": result.integration,
        "flat_share": result.flat_share,
        **_fit(result.scaling),
        "warning": result.warning,
    }


def _singularity_spectrum(study: Study) -> dict[str, Any]:
    result = multifractal(study).spectrum
    return {"p": result.orders, "h": result.h.as_dict(), "D": result.dimension.as_dict()}


def _models(study: Study) -> dict[str, Any]:
    result = multifractal(study)
    return {
        "log_normal": _named(("c1", "c2"), result.log_normal),
        "log_poisson": result.log_poisson and _named(("gamma", "beta", "d_infinity"), result.log_poisson),
        "reason": "" if result.log_poisson else "the log-Poisson model is fitted only to a multifractal",
    }


def _per_image(study: Study) -> list[dict[str, Any]]:
    table = image_table(study)
    return [
        {
            **location(source),
            "group": source.group,
            **{name: v[row] for name, v in table.values.items()},
            "outlier": far,
            "reason": table.reasons[row],
        }
        for row, (source, far) in enumerate(zip(table.sources, table.outliers, strict=True))
    ]


def _groups(study: Study) -> dict[str, Any]:
    tests = {
        measure: {"means": {name: mean.as_dict() for name, mean in one.means.items()}, "probability": one.probability}
        for measure, one in comparisons(study).items()
    }
    curves = {name: _tau(part) for name, part in group_studies(study).items()}
    return {"tau": curves, "tau_probability": curve_probability(study), "tests": tests}


def _spectrum(study: Study) -> dict[str, Any]:
    result = spectrum(study)
    return {
        "exponent": result.exponent.value,
        "low": result.exponent.low,
        "high": result.exponent.high,
        "delta": 2 - result.exponent.value,
        "misfit_db": result.misfit.value,
        "frequency": result.frequencies,
        "power": 10**result.log_power.value,
        "corrected_power": 10 ** (result.corrected or result.log_power).value,
        "fitted": result.fitted,
        "images": result.images,
    }


def _prediction(study: Study) -> dict[str, Any]:
    measured = spectrum(study)
    shape, exponent = predicted_spectrum(study, measured.frequencies)
    psi_slope = amplitude_slope(block_family(study).mother.values)
    return {"power": measured.matched(shape), "exponent": exponent, "wavelet_slope": psi_slope}


def _cascade(study: Study) -> dict[str, Any]:
    result = cascade(study)
    estimates = {
        "eta_mean": result.eta_moment(1),
        "eta_mean_square": result.eta_moment(2),
        "level_distance": result.level_distance(),
        "divisibility_distance": result.divisibility_distance(),
        "kurtosis": result.kurtosis(),
        "eta_correlation": result.eta_correlation(),
    }
    section = {name: estimate.as_dict() for name, estimate in estimates.items()}
    return {**section, "levels": result.levels[result.central], "zero_parents": result.zero_parents}


def _orthogonality(study: Study) -> dict[int, Any]:
    psi = block_family(study).mother.values
    table = {}
    for n, overlap in enumerate(first_detector_overlaps(psi), 1):
        signed, absolute = orthogonality_errors(psi, n)
        table[n] = {"signed": signed, "absolute": absolute, "first_detector": overlap}
    return table


def _information(study: Study) -> dict[int, Any]:
    def named(bits: dict[str, float]) -> dict[str, float]:
        return {"eta" if code == "ratio" else code: value for code, value in bits.items()}

    left: dict[int, Any] = {}
    with suppress(ScaleinvError):
        left = remaining_information(study)
    return {
        level: {
            **named(result.bits),
            "normalised": left[level]["normalised"]["parent"].value if level in left else None,
            "shuffled": result.shuffled,
            "equal_width": named(result.equal_width_bits),
            "pairs": result.pairs,
            "zero_parents": result.zero_parents,
        }
        for level, result in sorted(information(study).items())
    }


def _independence(study: Study) -> dict[str, Any]:
    left = {
        level: {code: {partner: one.as_dict() for partner, one in partners.items()} for code, partners in codes.items()}
        for level, codes in sorted(remaining_information(study).items())
    }
    fitted_on, measured_on = ([one.path for one in half] for half in (fitted(study).sources, measured_sources(study)))
    return {"bits": left, "weights": fitted(study).model.weights, "fitted_on": fitted_on, "measured_on": measured_on}


def _contest(study: Study) -> dict[str, Any]:
    return {name: {key: one.as_dict() for key, one in entry.scores.items()} for name, entry in contest(study).items()}


def _stability(study: Study) -> dict[str, Any]:
    source, _ = study.first_field()
    tried = probe(study, source, study.finest_level - 2)
    pictures = {name: tried.rebuilt(tried.window, name == "overcomplete") for name in ("plain", "overcomplete")}
    return {
        "image": source.path,
        "side": tried.side,
        "noise": {noise: tried.movement(noise, 0) for noise in NOISES},
        "shift": {shift: tried.movement(0, shift) for shift in SHIFTS},
        "blockiness": {name: tried.blockiness(picture) for name, picture in pictures.items()},
    }


def _synthesis(study: Study) -> dict[str, Any]:
    made = drawn(study)
    taus = {name: _curve(result) for name, result in compared_exponents(study).items()}
    spectra = {
        name: window_spectrum(one).exponent.as_dict() for name, one in (("real", study), ("drawn", made.study(study)))
    }
    return {"mu": made.mu, "sigma": made.sigma, "tau": taus, "spectrum": spectra}


def _manifold(study: Study) -> dict[str, Any]:
    # Only the numbers are kept: the arrays of a very large image would fill the memory.
    source, numbers = study.first_field()[0], attrgetter("share", "threshold", "snr")
    rows = [numbers(singular_manifold(study, source, share)) for share in MANIFOLD_SHARES]
    shares, thresholds, snrs = zip(*rows, strict=True)
    return {"image": source.path, "share": shares, "threshold": thresholds, "snr": snrs}


def _claims(study: Study) -> dict[str, Any]:
    return {
        row.claim.key: {
            "claim": row.claim.words,
            "paper": row.claim.paper,
            "measure": row.claim.measure,
            "accepted": row.claim.accepted,
            **row.ours.as_dict(),
            "control": row.control and row.control.as_dict(),
            "verdict": row.verdict,
        }
        for row in claims(study)
    }


SECTIONS: dict[str, Callable[[Study], Any]] = {
    "wavelet": _wavelet,
    "hurst": _hurst,
    "tau": _tau,
    "log_cumulants": _log_cumulants,
    "singularity_spectrum": _singularity_spectrum,
    "models": _models,
    "claims": _claims,
    "spectrum": _spectrum,
    "predicted_spectrum": _prediction,
    "cascade": _cascade,
    "orthogonality": _orthogonality,
    "information": _information,
    "manifold": _manifold,
    "independence": _independence,
    "contest": _contest,
    "stability": _stability,
    "synthesis": _synthesis,
    "per_image": _per_image,
    "groups": _groups,
}
