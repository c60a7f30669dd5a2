"""What each panel shows, as a function from a study to a figure. The window and exports share them."""

from importlib import import_module

from scaleinv.errors import ScaleinvError
from scaleinv.views.view import View

KEYS = (
    "wavelet",
    "hurst",
    "tau",
    "reconstruction",
    "multifractal",
    "estimates",
    "region",
    "groups",
    "group_tests",
    "group_shapes",
    "images",
    "spectrum",
    "orthogonality",
    "coefficients",
    "projection",
    "network",
    "manifold",
    "cascade",
    "dependence",
    "whitening",
    "information",
    "codec",
    "claims",
    "independence",
    "weights",
    "contest",
    "ranking",
    "stability",
    "synthesis",
)


def view(key: str) -> View:
    if key not in KEYS:
        raise ScaleinvError(f"unknown panel {key!r}; choose from {', '.join(KEYS)}")
    return import_module(f"{__name__}.{key}").VIEW
