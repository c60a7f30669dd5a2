"""The manual's glossary, which also explains symbols on hover."""

import html
import re
from importlib.resources import files
from pathlib import Path


def manual_page(name: str) -> Path:
    return Path(str(files("scaleinv_manual") / name))


class Glossary:
    def __init__(self, text: str = "") -> None:
        rows = re.findall(r"^\| (.+?) \| (.+) \|$", text, re.M)[1:]
        # A symbol may have a subscript, but a letter inside a word is not a symbol.
        self._entries = [
            (re.compile(rf"(?<![A-Za-z])({'|'.join(map(re.escape, terms.split(', ')))})(?![A-Za-z])"), terms, meaning)
            for terms, meaning in rows
        ]

    @classmethod
    def read(cls) -> "Glossary":
        return cls(manual_page("glossary.md").read_text("utf-8"))

    def explained(self, text: str) -> str:
        """The entries for the symbols in the text, as a tool tip."""
        found = ((terms, meaning) for pattern, terms, meaning in self._entries if pattern.search(text))
        return "".join(f"<p><b>{html.escape(terms)}</b>: {html.escape(meaning)}.</p>" for terms, meaning in found)
