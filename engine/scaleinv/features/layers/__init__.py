"""One image's coefficients, level by level."""
