"""Finds the multiword units of a corpus: exact, fast, and within a fixed memory budget.

>>> index = mwu_index.Index.build(["corpus/"], "corpus.mwu")
>>> index.extract(top=100).to_pandas()
"""

from ._inputs import Texts
from ._native import __version__
from .annotator import Annotator, Match
from .errors import (
    CapacityError,
    DamagedIndexError,
    Error,
    FileError,
    InputError,
    MissingFileError,
    UsageError,
)
from .index import Index
from .lists import annotate, evaluate, extract, ngrams, tag
from .models import train
from .table import Row, Table

__all__ = [
    "Annotator",
    "CapacityError",
    "DamagedIndexError",
    "Error",
    "FileError",
    "Index",
    "InputError",
    "Match",
    "MissingFileError",
    "Row",
    "Table",
    "Texts",
    "UsageError",
    "__version__",
    "annotate",
    "evaluate",
    "extract",
    "ngrams",
    "tag",
    "train",
]
