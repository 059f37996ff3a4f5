"""The one error type. It lives in the lowest layer so that every layer can raise it."""


class CrossfootError(Exception):
    """Something the user can mend. The message is one line that names the cause."""
