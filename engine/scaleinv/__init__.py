"""Scale invariance of images, after Turiel and Parga (2004)."""

from scaleinv.files import read_image

__all__ = ["read_image"]
