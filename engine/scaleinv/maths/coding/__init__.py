"""Codes made from coefficients, and the information left in them."""
