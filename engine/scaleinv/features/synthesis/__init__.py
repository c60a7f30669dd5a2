"""Images drawn from the fitted cascade."""
