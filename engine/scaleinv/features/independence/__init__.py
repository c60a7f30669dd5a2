"""The learnt code."""
