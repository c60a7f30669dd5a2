"""Running work over a set of samples, and not doing it twice."""
