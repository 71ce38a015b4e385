"""The one exception that users are meant to read."""


class CaspoError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy; the command line exits 2."""
