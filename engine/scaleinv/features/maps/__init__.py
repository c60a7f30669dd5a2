"""Exponents place by place."""
