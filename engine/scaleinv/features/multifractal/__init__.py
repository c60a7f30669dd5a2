"""Log-cumulants, D(h) and the verdict."""
