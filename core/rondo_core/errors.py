"""The one exception that users are meant to read."""


class RondoError(Exception):
    """Bad input. The message names the file or key at fault and, where there is one, the mend."""
