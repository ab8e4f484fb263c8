"""The error that users see, and the wording that its messages share."""

from collections.abc import Iterable

_LONGEST_QUOTE = 60


class InputError(ValueError):
    """A problem that the user can fix. The message names the cause and the remedy."""


def quote(name: object) -> str:
    """Quote a user's name or value on one line, shortened if it is long."""
    text = " ".join(str(name).split())
    return f"“{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + '…'}”"


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names, and count the rest."""
    everything = list(names)
    shown = ", ".join(quote(name) for name in everything[:most])
    return f"{shown} and {len(everything) - most:,} more" if len(everything) > most else shown


def counted(number: float, singular: str, plural: str | None = None) -> str:
    """Write "1 sample" or "1,200 samples"."""
    return f"{number:,.0f} {singular if number == 1 else plural or singular + 's'}"


def taxa_count(number: int) -> str:
    """Write "1 taxon" or "2 taxa"."""
    return counted(number, "taxon", "taxa")


def p_in_words(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
