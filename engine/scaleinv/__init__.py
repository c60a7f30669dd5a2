"""Scale invariance of images, after Turiel and Parga (2004)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scaleinv.errors import ScaleinvError
from scaleinv.version import VERSION

__version__ = VERSION
__all__ = [
    "Analysis",
    "Axis",
    "ComposedPane",
    "Composition",
    "Curve",
    "Directions",
    "Estimate",
    "Figure",
    "Image",
    "MassDimensions",
    "Multifractal",
    "Picture",
    "Plot",
    "ScaleinvError",
    "Scaling",
    "Settings",
    "Table",
    "Verdict",
    "generate",
    "read_image",
    "synthetic",
]

if TYPE_CHECKING:
    from scaleinv.api import Analysis, generate, synthetic
else:

    def __getattr__(name: str) -> Any:
        # Loaded on first use, so that the window does not wait for what it has no need of.
        if name not in __all__:
            raise AttributeError(f"module 'scaleinv' has no attribute {name!r}")
        return getattr(import_module("scaleinv.api"), name)


def __dir__() -> list[str]:
    return __all__
