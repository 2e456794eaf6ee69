"""The exceptions that oldbones raises."""


class OldbonesError(Exception):
    """A fault of an input. The message is one line: the file, the field and the cause."""


class UsageError(OldbonesError, ValueError):
    """A wrong call: an option or argument that no input could satisfy."""
