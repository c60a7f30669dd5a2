"""Quoting a command for PowerShell."""

import re
from collections.abc import Sequence

BARE = re.compile(r"--[a-z-]+(=\w+)?|[a-z][\w.\\/:=-]*", re.ASCII | re.IGNORECASE)
# PowerShell takes typographic quotes for plain ones.
SPECIAL_IN_DOUBLE_QUOTES = re.compile('[$`"“”„]')
SINGLE_QUOTE = re.compile("['‘’‚‛]")


def for_powershell(words: Sequence[str]) -> str:
    return " ".join(map(_quoted, words))


def survives_powershell(word: str) -> bool:
    """Versions before 7.3 garble these on the way to a program, however they are quoted."""
    return '"' not in word and not word.endswith("\\")


def _quoted(word: str) -> str:
    if BARE.fullmatch(word):
        return word
    if not SPECIAL_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'  # which also holds & and ^ if it is pasted into cmd.exe
    return "'" + SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
