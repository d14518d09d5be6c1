"""Small pieces of sentences."""

from collections.abc import Sequence


def counted(number: float, noun: str) -> str:
    """Such as "1 event" or "2,000 events"."""
    return f"{number:,.0f} {noun}{'s' * (round(number) != 1)}"


def some(names: Sequence[str], most: int = 6) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
