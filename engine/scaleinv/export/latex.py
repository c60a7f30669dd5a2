"""A figure's tables as LaTeX, to be `\\input` in a paper."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, groupby

from scaleinv.errors import ScaleinvError
from scaleinv.figures.blocks import column_blocks
from scaleinv.figures.description import Figure, Table

# More rows than this do not fit a page, and a column with longer text than this is wrapped.
MOST_ROWS, LONGEST_TEXT = 40, 22
# In letters: the line of a plain article, a wrapped column, and the space between columns.
LINE, WRAPPED, BETWEEN = 68, 19, 2.5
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
    body = "\n\n\\medskip\n".join([*chain(*map(_tabulars, tables)), *([latex(figure.note)] if caption else [])])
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


def _tabulars(table: Table) -> Iterator[str]:
    """One that is too wide goes on below."""
    cells = [table.columns, *map(table.texts, table.rows)]
    lengths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    wrapped = rf"p{{{WRAPPED / LINE:.2f}\linewidth}}"
    kinds = [wrapped if n > LONGEST_TEXT else "r" if table.is_numeric(k) else "l" for k, n in enumerate(lengths)]
    widths = [BETWEEN + (WRAPPED if length > LONGEST_TEXT else length) for length in lengths]
    kind = "longtable" if len(table.rows) > MOST_ROWS else "tabular"
    for place, block in enumerate(column_blocks(table, widths, LINE)):
        heading, *rows = (" & ".join(latex(row[k]) for k in block) + r" \\" for row in cells)
        lines = [
            rf"\noindent {latex(table.title)}\par\nopagebreak" if table.title and not place else "",
            rf"\noindent\begin{{{kind}}}{{{''.join(kinds[k] for k in block)}}}",
            *(r"\toprule", heading, r"\midrule", r"\endhead" if kind == "longtable" else ""),
            *(*rows, r"\bottomrule", rf"\end{{{kind}}}"),
        ]
        yield "\n".join(filter(None, lines))
