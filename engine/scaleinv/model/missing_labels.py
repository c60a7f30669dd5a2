"""What people and their programs write in a cell to say that it has no value."""

import re

SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|N/B|N/D|[^\W\d][\w/]*[!?])", re.IGNORECASE)
NO_VALUE = re.compile(
    r"[-‐‑–—−_.?/\s]*|[<(\[]?(n[./]? ?[ad]\.?|nan|null|nil|none|missing|unknown|blank|empty|not (applicable|available))"
    r"[>)\]]?|\\N",
    re.IGNORECASE,
)


def is_missing(text: str) -> bool:
    return bool(NO_VALUE.fullmatch(text.strip()) or SPREADSHEET_ERROR.fullmatch(text.strip()))
