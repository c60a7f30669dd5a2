"""Moved to `estimators.directions`; only `api.py` still looks here."""

from scaleinv.estimators.directions import Directions, directions

__all__ = ["Directions", "directions"]
