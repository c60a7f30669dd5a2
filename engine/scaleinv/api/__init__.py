"""The public Python interface. The command line is built on it."""

# ruff: noqa: F401 (`scaleinv.__all__` lists these names)
from scaleinv.api.analysis import Analysis
from scaleinv.api.making import generate, synthetic
from scaleinv.estimators.boxes import MassDimensions
from scaleinv.estimators.directions import Directions
from scaleinv.estimators.multifractal import Multifractal
from scaleinv.estimators.scaling.exponents import Scaling
from scaleinv.estimators.verdict import Verdict
from scaleinv.figures.description import Axis, Curve, Figure, Picture, Plot, Table
from scaleinv.io import read_image
from scaleinv.maths.resampling import Estimate
from scaleinv.model.composition import ComposedPane, Composition
from scaleinv.model.image import Image
from scaleinv.model.settings import Settings
