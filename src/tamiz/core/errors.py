"""The one error that users are meant to see, and showing their text safely."""

import re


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


def printable(text: str) -> str:
    """Users' text without the control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
