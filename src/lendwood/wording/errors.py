"""Errors that a user can act on."""


class LendwoodError(ValueError):
    """Bad input or settings. The message names the cause and, where there is one, the fix."""
