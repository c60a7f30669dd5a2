import shutil
import subprocess
import unicodedata

import pytest

from scaleinv.export.latex import figure_latex
from scaleinv.export.latex_text import latex
from scaleinv.figures.description import Figure, Table


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("ą", r"{\fontencoding{T1}\selectfont\k{a}}"),
        ("ð«", r"{\fontencoding{T1}\selectfont\dh}{\fontencoding{T1}\selectfont\guillemotleft}"),
        ("Müßig", r"M\"{u}\ss{}ig"),
        ("ệ", r"\d{\^{e}}"),
        ("ễ", r"$\tilde{\mbox{\^{e}}}$"),
        ("ά≠", r"$\acute{\alpha} \neq$"),
        ("a--b", "a-{}-b"),
        ("漢", r"{\ifdefined\Umathcode{}漢\else{[U+6F22]}\fi}"),
    ],
)
def test_letters_need_no_package(text, written):
    assert latex(text) == latex(unicodedata.normalize("NFD", text)) == written


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
@pytest.mark.parametrize("preamble", ["", r"\usepackage[T1]{fontenc}"])
def test_a_table_of_any_text_compiles(tmp_path, preamble):
    codes = [*range(0x530), *range(0x1D00, 0x2300), 0x3192, 0x6F22, 0xD800, 0xFB01, 0x1F42D]
    text = "".join(map(chr, codes)) + "".join(f"{base}\u0302\u0328{base}\u0302" for base in "a%\\{ ²αøð-")
    rows = [[text[start : start + 16], 1.0] for start in range(0, len(text), 16)]
    figure = Figure([Table("ą ð «", ["name", "H"], rows)], "Þórð 漢")
    (tmp_path / "table.tex").write_bytes(figure_latex(figure, "ą", caption=True))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,longtable}}{preamble}"
        r"\begin{document}\input{table}\end{document}"
    )
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert run.returncode == 0, run.stdout[-600:]
    assert b"Missing character" not in (tmp_path / "paper.log").read_bytes()
