"""A choice is declared once, and so gets its control, its command-line option, its check and its help."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args

import numpy as np

from scaleinv.errors import ScaleinvError

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Option:
    """One with no label has no control: gestures set it. The functions are given the study."""

    label: str
    help: str
    choices: Mapping[Any, str] | None = None  # all that it may be, with their words
    suggestions: Callable[[Any], Mapping[Any, str]] | None = None  # some of what it may be
    steps: Callable[[Any], Sequence[float]] | Sequence[float] | None = None  # of a slider, or of each end of a range
    limits: tuple[float, float] | None = None
    text: str = "{:g}"  # how a step is written
    empty: str = ""  # what no value means
    placeholder: str = "X"  # for the value, in the command line's help
    tab: str = ""  # of the Settings dock
    only_fits: bool = False  # whether it concerns nothing but the exponents
    only_learns: bool = False  # or nothing but the learnt wavelet
    when: Callable[[Any], bool] = lambda settings: True  # whether the other settings leave it any effect
    one_image: bool = False  # whether the `reconstruct` command takes it


def option(default: T, label: str = "", help: str = "", **more: Any) -> T:
    return field(default=default, metadata={"option": Option(label=label, help=help, **more)})


def options_of(kind: type) -> dict[str, Option]:
    return {item.name: item.metadata["option"] for item in fields(kind) if "option" in item.metadata}


def value_type(kind: type, name: str) -> Any:
    """A field's type, without any `| None`."""
    declared = next(item.type for item in fields(kind) if item.name == name)
    return get_args(declared)[0] if isinstance(declared, UnionType) else declared


def option_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def option_text(value: Any) -> str:
    """As the command line takes it."""
    return ":".join(map(str, value)) if isinstance(value, tuple) else str(value)


@dataclass(frozen=True)
class Options:
    """A dataclass whose fields are all made by `option`."""

    def __post_init__(self) -> None:
        for name, declared in options_of(type(self)).items():
            value = getattr(self, name)
            if declared.choices is not None and value not in declared.choices:
                allowed = ", ".join(str(choice) for choice in declared.choices if choice is not None)
                raise ScaleinvError(f"{name} must be one of {allowed}, not {value!r}")
            if declared.limits and value is not None:
                require_within(name, value, *declared.limits)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise ScaleinvError(message)


def require_within(name: str, value: Any, low: float, high: float) -> None:
    parts = value if isinstance(value, tuple) else (value,)
    require(all(low <= part <= high for part in parts), f"{name} must be from {low:g} to {high:g}, not {value}")


def refuse_unknown(kind: str, given: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        choices = f"choose from {', '.join(known)}" if known else "there are none"
        raise ScaleinvError(f"unknown {kind} {unknown[0]!r}; {choices}")


def checked(values: T, /, **changes: Any) -> T:
    """A changed copy of a dataclass, from values that a script or a file gave, each with its field's type."""
    for name, value in changes.items():
        if isinstance(value, np.ndarray | np.generic):
            changes[name] = value = value.tolist()
        if isinstance(value, os.PathLike):
            changes[name] = os.fspath(value)
        elif isinstance(value, int) and isinstance(getattr(values, name), str):
            changes[name] = str(value)
    return validated(type(values), {**vars(values), **changes})


def validated(kind: Any, content: Any) -> Any:
    from pydantic import ValidationError  # here, since importing it would delay the window by a fifth

    try:
        return _adapter(kind).validate_python(content)
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise ScaleinvError(" ".join(filter(None, [".".join(map(str, first["loc"])), reason]))) from error


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
