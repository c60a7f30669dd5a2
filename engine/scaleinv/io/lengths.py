"""Units of length, as files and people spell them."""

LENGTHS = {"nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "m": 1.0, "km": 1e3}
OTHER_SPELLINGS = {
    "cm": 1e-2,
    "pm": 1e-12,
    **dict.fromkeys(("å", "\\u00c5", "\\u212b", "angstrom"), 1e-10),
    **dict.fromkeys(("nanometer", "nanometre"), 1e-9),
    **dict.fromkeys(("millimeter", "millimetre"), 1e-3),
    **dict.fromkeys(("in", "inch", "inches"), 0.0254),
    **dict.fromkeys(("meter", "metre"), 1.0),
    **dict.fromkeys(("um", "μm", "\\u00b5m", "micron", "microns", "micrometer", "micrometre"), 1e-6),
}


def metres(unit: str) -> float | None:
    return (LENGTHS | OTHER_SPELLINGS).get(unit.strip().lower())


def unit_for(length: float) -> str:
    """The largest in which this many metres are at least 0.1."""
    return next((name for name, size in reversed(LENGTHS.items()) if length >= 0.0999 * size), "nm")
