"""The one error that users are meant to see, and showing their text safely."""

import re
from collections.abc import Sequence


class InputError(ValueError):
    """Input that cannot be used. The message names the file, place, cause and remedy.

    Messages are written with the command's flags. A Python call rewords them as it raises.
    """

    _as_written: str | None = None

    @property
    def for_command(self) -> str:
        """The message with its options spelled as flags."""
        return self._as_written or str(self)

    def reword(self, message: str) -> None:
        self._as_written, self.args = self.for_command, (message, *self.args[1:])


class AmbiguityError(InputError):
    """Input that could mean several things, of which an option chooses one.

    Attributes
    ----------
    option : str
        The option's keyword in Python, such as "date_order".
    question : str
        What to ask the user, in plain words.
    choices : list of str
        The values of the option that answer the question.
    """

    def __init__(
        self, message: str, option: str = "", question: str = "", choices: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.option = option
        self.question = question
        self.choices = list(choices)


def visible(text: object) -> str:
    r"""A name or label with control codes, and bytes that are not UTF-8, spelled out.

    >>> print(visible("\x1b[2Jyield"))
    \x1b[2Jyield
    """
    unsafe = r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    return re.sub(unsafe, lambda code: ascii(code[0])[1:-1].replace("udc", "x"), str(text))


def printable(text: str) -> str:
    """Users' text without the control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
