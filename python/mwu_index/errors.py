"""What the engine raises. Each message names the place and the remedy."""


class Error(Exception):
    """The base of all the others."""


class UsageError(Error, ValueError):
    """An argument has a value that means nothing."""


class InputError(Error, ValueError):
    """A corpus, a list or a path cannot be used."""


class CapacityError(Error):
    """The memory budget or the disk is too small for the work."""


class DamagedIndexError(Error):
    """A file of the index is not as it was written."""


class FileError(Error, OSError):
    """The operating system refused a read or a write."""


class MissingFileError(FileError, FileNotFoundError):
    """An index, a list or a folder does not exist."""
