"""The exceptions that oldbones raises."""


def printable(text: str) -> str:
    """Text from a file with its control characters spelled out, so that it is one line and cannot drive a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


class OldbonesError(Exception):
    """A fault of an input. The message is one line: the file, the field and the cause."""

    def __str__(self) -> str:
        return printable(super().__str__())


class UsageError(OldbonesError, ValueError):
    """A wrong call: an option or argument that no input could satisfy."""
