"""A figure's tables as LaTeX, to be `\\input` in a paper."""

from collections.abc import Iterator
from itertools import chain

from scaleinv.errors import ScaleinvError
from scaleinv.export.latex_text import IF_UNICODE, latex
from scaleinv.figures.blocks import column_blocks
from scaleinv.figures.description import Figure, Table

# More rows than this do not fit a page, and a column with longer text than this is wrapped.
MOST_ROWS, LONGEST_TEXT = 40, 22
# In letters: the line of a plain article, a wrapped column, and the space between columns.
LINE, WRAPPED, BETWEEN = 68, 19, 2.5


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
    if IF_UNICODE in body:
        notes.insert(1, "Some names need XeLaTeX or LuaLaTeX and a font with their letters; pdfLaTeX prints codes.")
    return "".join([*(f"% {note}\n" for note in notes), body, "\n"]).encode(errors="replace")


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
