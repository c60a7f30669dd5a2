"""Measuring and wrapping text for an exported figure. Lengths are in inches."""

from functools import lru_cache

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path


def em() -> float:
    return rcParams["font.size"] / 72


def line_height() -> float:
    return 1.35 * em()


def clean(text: str) -> str:
    """Without the control characters that a file name may hold, which would break an SVG."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def width_of(text: str) -> float:
    return max(_ems(line, *rcParams["font.family"]) for line in text.split("\n")) * em()


def height_of(text: str) -> float:
    """With a little room below."""
    return (text.count("\n") + 1) * line_height() + 0.1 * em() if text else 0.0


@lru_cache(maxsize=4096)
def _ems(text: str, *families: str) -> float:
    font = FontProperties(family=list(families), size=10)
    return text_to_path.get_text_width_height_descent(text, font, False)[0] / 10 if text else 0.0


def wrapped(text: str, width: float) -> str:
    lines: list[str] = []
    for word in clean(text).split():
        if lines and width_of(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
            continue
        while len(word) > 1 and (excess := width_of(word) / width) > 1:
            cut = max(int(len(word) / excess * 0.9), 1)
            lines.append(word[:cut])
            word = word[cut:]
        lines.append(word)
    return "\n".join(lines)
