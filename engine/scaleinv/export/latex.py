"""A figure's tables as LaTeX, to be `\\input` in a paper."""

import re
import unicodedata
from itertools import groupby

from scaleinv.errors import ScaleinvError
from scaleinv.figures.description import Figure, Table

# More rows than this do not fit a page, and a column with longer text than this is wrapped.
MOST_ROWS, LONGEST_TEXT = 40, 22
ESCAPED = {
    **{one: f"\\{one}" for one in "&%$#_{}"},
    **{one: f"{{{one}}}" for one in "[]*"},  # after the end of a row, these would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    "†": r"\dag{}",
}
# fmt: off
MATHS = {
    "−": "-", "<": "<", ">": ">", "|": "|", "±": r"\pm", "×": r"\times", "·": r"\cdot", "≤": r"\leq", "≥": r"\geq",
    "≈": r"\approx", "≠": r"\neq", "∝": r"\propto", "∞": r"\infty", "∫": r"\int", "√": r"\surd", "→": r"\to",
    "⟨": r"\langle", "⟩": r"\rangle", "½": r"\frac{1}{2}", "°": r"{}^\circ", "✓": r"\surd", "✗": r"\times",
    "µ": r"\mu", "ς": r"\varsigma", "ε": r"\varepsilon", "λ": r"\lambda", "Λ": r"\Lambda", "ο": "o",
    **{one: "\\" + unicodedata.name(one).split()[-1].lower() for one in "αβγδζηθικμνξπρστυφχψω"},
    **{one: "\\" + unicodedata.name(one).split()[-1].title() for one in "ΓΔΘΞΠΣΥΦΨΩ"},
    **{one: rf"\mathrm{{{like}}}" for one, like in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)},
}
# fmt: on
SCRIPTS = {"<sub>": "_", "<super>": "^"}
HAT = "\N{COMBINING CIRCUMFLEX ACCENT}"


def has_tables(figure: Figure) -> bool:
    return any(isinstance(pane, Table) for pane in figure.panes)


def figure_latex(figure: Figure, record: str, caption: bool = False) -> bytes:
    """Each table as a bare `tabular`, so that the paper decides on its float and its caption."""
    if not has_tables(figure):
        raise ScaleinvError("this panel has no table; its numbers can be saved as .csv")
    tables = [pane.filled for pane in figure.panes if isinstance(pane, Table)]
    body = "\n\n\\medskip\n".join([*map(_tabular, tables), *([latex(figure.note)] if caption else [])])
    packages = "booktabs" + ",longtable" * any(len(table.rows) > MOST_ROWS for table in tables)
    notes = [f"Needs \\usepackage{{{packages}}}", f"Made with {record}"]
    if max(map(ord, body)) > 0x17F:
        notes.insert(1, "Some names need XeLaTeX or LuaLaTeX, and a font that has their letters.")
    return "".join([*(f"% {note}\n" for note in notes), body, "\n"]).encode(errors="replace")


def latex(text: str) -> str:
    """Plain text as LaTeX that prints it."""
    letters = re.findall(f"(?s).{HAT}?", "".join(one if one.isprintable() else " " for one in text))
    parts = []
    for is_maths, run in groupby(letters, lambda one: one in MATHS or HAT in one or bool(_script(one))):
        if is_maths:
            parts.append(f"${''.join(_maths(script, list(same)) for script, same in groupby(run, _script))}$")
        else:
            plain = (re.sub("-(?=-)", "-\0", "".join(run)).translate(str.maketrans(ESCAPED))).replace("\0", "{}")
            parts.append(plain)
    return "".join(parts)


def _script(letter: str) -> str:
    return SCRIPTS.get(unicodedata.decomposition(letter[0]).partition(" ")[0], "")


def _maths(script: str, letters: list[str]) -> str:
    def symbol(letter: str) -> str:
        base = unicodedata.normalize("NFKC", letter[0]) if script else letter[0]
        written = MATHS.get(base) or rf"\mbox{{{ESCAPED.get(base, base)}}}"
        written = base if base.isascii() and base.isalnum() else written
        return rf"\hat{{{written}}}" if HAT in letter else written

    written = " ".join(map(symbol, letters))
    return f"{{}}{script}{{{written}}}" if script else written


def _tabular(table: Table) -> str:
    cells = [table.texts(row) for row in table.rows]
    kinds = ["r" if table.is_numeric(column) else "l" for column in range(len(table.columns))]
    wordy = [k for k, column in enumerate(zip(*cells, strict=True)) if max(map(len, column)) > LONGEST_TEXT]
    for column in wordy:
        kinds[column] = rf"p{{{min(0.45 / len(wordy), 0.3):.2f}\linewidth}}"
    heading, *rows = (" & ".join(map(latex, row)) + r" \\" for row in (table.columns, *cells))
    kind = "longtable" if len(rows) > MOST_ROWS else "tabular"
    lines = [
        rf"\noindent {latex(table.title)}\par" if table.title else "",
        rf"\begin{{{kind}}}{{{''.join(kinds)}}}",
        *(r"\toprule", heading, r"\midrule", r"\endhead" if kind == "longtable" else ""),
        *(*rows, r"\bottomrule", rf"\end{{{kind}}}"),
    ]
    return "\n".join(filter(None, lines))
