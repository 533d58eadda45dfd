"""The errors that the command line shows as one message, without a traceback."""


class ImputeBenchError(Exception):
    """A failure whose message names the cause and the remedy."""


class InputError(ImputeBenchError, ValueError):
    """A file, option or combination of them that cannot be used."""


class ModelError(ImputeBenchError):
    """A model that diverged, or returned something that cannot be scored."""
