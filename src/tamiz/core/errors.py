"""The one error that users are meant to see, and showing their text safely."""

import re


class InputError(ValueError):
    """Input that cannot be used. The message names the file, place, cause and remedy."""


def printable(text: str) -> str:
    """Users' text without the control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
