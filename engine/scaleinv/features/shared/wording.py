"""Putting a panel's one sentence, and its details, together."""

import re

from scaleinv.model.settings import Settings


def sentences(*parts: str) -> str:
    """Those that are not empty, one after another."""
    return " ".join(part for part in parts if part)


def continued(sentence: str, words: str) -> str:
    """With more words before its full stop."""
    return f"{sentence[:-1]}{words}." if sentence.endswith(".") else sentence + words


def with_aside(sentence: str, words: str) -> str:
    """In brackets at its end, which it shares with any that are there."""
    return f"{sentence[:-2]}; {words})." if sentence.endswith(").") else continued(sentence, f" ({words})")


def gist(warning: str) -> str:
    """Its first clause, which names the fault, to go inside another sentence."""
    clause = re.split(r"[:,.]", warning)[0]
    return clause[:1].lower() + clause[1:]


def alterations(settings: Settings) -> str:
    """What was done to the images, or nothing."""
    done = {"scrambled": settings.scramble, "whitened": settings.whiten}
    return " and ".join(word for word, so in done.items() if so)
