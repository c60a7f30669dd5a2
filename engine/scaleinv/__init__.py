"""Scale invariance of images, after Turiel and Parga (2004)."""
