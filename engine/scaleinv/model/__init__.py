"""What the user has chosen, as immutable values."""
