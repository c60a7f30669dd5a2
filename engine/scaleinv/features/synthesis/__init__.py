"""Images drawn from the predictive code."""
