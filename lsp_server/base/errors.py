"""The errors that users see."""


class TareError(Exception):
    """Bad usage or input. The message names the cause and the remedy, and is shown without a traceback."""


class NoAnswer(TareError):
    """A program let its time run out. Another question would most likely wait as long."""
