"""Any text as LaTeX that compiles with every engine, whatever packages and font encoding the paper has."""

import re
import unicodedata
from collections.abc import Callable
from itertools import groupby

IF_UNICODE = r"\ifdefined\Umathcode"  # as in XeLaTeX and LuaLaTeX
IN_T1 = r"\fontencoding{T1}\selectfont"  # LaTeX's default encoding lacks some European letters
# fmt: off
SYMBOLS = {
    "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "ı": "i",
    "†": "dag", "‡": "ddag", "§": "S", "¶": "P", "£": "pounds", "€": "texteuro", "¥": "textyen", "¢": "textcent",
    "©": "copyright", "®": "textregistered", "‰": "textperthousand", "•": "textbullet", "¡": "textexclamdown",
    "¿": "textquestiondown", "¼": "textonequarter", "¾": "textthreequarters", "÷": "textdiv", "´": "textasciiacute",
}
T1_SYMBOLS = {
    "ð": "dh", "Ð": "DH", "þ": "th", "Þ": "TH", "đ": "dj", "Đ": "DJ", "ŋ": "ng", "Ŋ": "NG", '"': "textquotedbl",
    "«": "guillemotleft", "»": "guillemotright", "‹": "guilsinglleft", "›": "guilsinglright", "„": "quotedblbase",
    "‚": "quotesinglbase",
}
ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": ".",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d", "\u0326": "textcommabelow",
    "\u0327": "c", "\u0328": "k", "\u0331": "b",
}
MATHS_ACCENTS = {
    "\u0300": "grave", "\u0301": "acute", "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0308": "ddot",
}
# fmt: on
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
    "‐": "-",
    "‑": "-",
    "‘": "{`}",
    "’": "{'}",
    "“": "{``}",
    "”": "{''}",
    **{one: f"\\{name}{{}}" for one, name in SYMBOLS.items()},
    **{one: f"{{{IN_T1}\\{name}}}" for one, name in T1_SYMBOLS.items()},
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
OGONEK = "\N{COMBINING OGONEK}"


def latex(text: str) -> str:
    """Plain text as LaTeX that prints it."""
    printable = "".join(one if one.isprintable() else " " for one in unicodedata.normalize("NFC", text))
    parts = []
    for write, run in groupby(re.findall(".[\u0300-\u036f]*", printable), _writer):
        parts.append(write(list(run)))
    return "".join(parts)


def _writer(letter: str) -> Callable[[list[str]], str]:
    """For a character with any accents that follow it."""
    base, marks = _split(letter)
    if base in MATHS and set(marks) <= MATHS_ACCENTS.keys():
        return _formula
    if _script(letter) and not marks and all(_is_plain(one) or one in MATHS for one in _unscripted(letter)):
        return _formula
    if (_is_plain(base) or base in ESCAPED) and not marks:
        return _words
    if base.isalpha() and (base.isascii() or base in SYMBOLS) and set(marks) <= ACCENTS.keys():
        return _words
    return _other_script


def _is_plain(character: str) -> bool:
    return character.isascii() and character not in ESCAPED


def _split(letter: str) -> tuple[str, str]:
    parted = letter if letter in MATHS else unicodedata.normalize("NFD", letter)
    return parted[0], parted[1:]


def _words(letters: list[str]) -> str:
    written = []
    for letter, following in zip(letters, [*letters[1:], ""], strict=True):
        would_join = (letter in "-–" and following in ("-", "–", "—")) or letter == following in ("'", ",")
        written.append(_accented(letter) + "{}" * would_join)
    return "".join(written)


def _accented(letter: str) -> str:
    base, marks = _split(letter)
    written = ESCAPED.get(base, base)
    # A text accent above sits only on a bare letter, so those below come last, and a second above is a formula's.
    for place, mark in enumerate(sorted(marks, key=unicodedata.combining, reverse=True)):
        if place and mark in MATHS_ACCENTS:
            written = rf"$\{MATHS_ACCENTS[mark]}{{\mbox{{{written}}}}}$"
        else:
            written = f"\\{ACCENTS[mark]}{{{written}}}"
    return f"{{{IN_T1}{written}}}" if OGONEK in marks else written


def _other_script(letters: list[str]) -> str:
    """pdfLaTeX would stop at these, so it gets their code points, which still tell names apart."""
    text = "".join(letters)
    codes = r"\allowbreak".join(f"{{[U+{ord(one):04X}]}}" for one in text)
    return rf"{{{IF_UNICODE}{{}}{''.join(ESCAPED.get(one, one) for one in text)}\else{codes}\fi}}"


def _formula(letters: list[str]) -> str:
    parts = []
    for script, run in groupby(letters, _script):
        same = list(run)
        written = " ".join(map(_symbol, _unscripted("".join(same)) if script else same))
        parts.append(f"{{}}{script}{{{written}}}" if script else written)
    return f"${''.join(parts)}$"


def _symbol(letter: str) -> str:
    base, marks = _split(letter)
    written = MATHS.get(base, base)
    for mark in marks:
        written = rf"\{MATHS_ACCENTS[mark]}{{{written}}}"
    return written


def _script(letter: str) -> str:
    return SCRIPTS.get(unicodedata.decomposition(letter[0]).partition(" ")[0], "")


def _unscripted(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
