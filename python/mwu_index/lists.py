"""The calls that need no index."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _call, _inputs, _native
from . import options as o
from .table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


def extract(
    texts: o.Corpus, *, column: Any = None, id_column: Any = None, **options: Unpack[o.ExtractFromTexts]
) -> Table:
    """The multiword units of a corpus, best first, through an index among the temporary files.

    It takes what `Index.build` does, but here a string is raw text, and only a `pathlib.Path` is a path.
    """
    return _from_texts(_native.extract, texts, column, id_column, o.checked(options, o.ExtractFromTexts))


def ngrams(
    texts: o.Corpus, *, column: Any = None, id_column: Any = None, **options: Unpack[o.NgramsFromTexts]
) -> Table:
    """As `Index.ngrams`, from what `extract` takes."""
    return _from_texts(_native.ngrams, texts, column, id_column, o.checked(options, o.NgramsFromTexts))


def _from_texts(
    native: Callable[..., _native.Table], texts: o.Corpus, column: Any, id_column: Any, given: dict[str, Any]
) -> Table:
    corpus = _inputs.corpus(texts, column, id_column, strings_are_texts=True)
    if isinstance(corpus, list):
        # The table protects these files for as long as it lives, wherever the program goes.
        corpus = [os.path.abspath(path) for path in corpus]
    return _call.run(native, corpus, tempfile.gettempdir(), options=given)


def evaluate(units: o.UnitList, gold: o.UnitList, **options: Unpack[o.Evaluate]) -> Table:
    """Precision, recall and average precision of a ranked list."""
    given = o.checked(options, o.Evaluate)
    index = given.pop("index", None)
    if index is not None:
        # An `Index` is read as it was when it was opened.
        index = getattr(index, "_index", None) or _native.Index(Path(index).absolute(), given)
    with _call.list_file(units) as ranked, _call.list_file(gold) as right:
        return _call.run(_native.evaluate, ranked, right, index, options=given, lists=("exclude",))


def annotate(inputs: o.Corpus, output: o.Path, *, units: o.UnitList, **options: Unpack[o.Annotate]) -> Path:
    """Writes a corpus to `output` with its units marked. For results in memory, use an `Annotator`."""
    given = o.checked(options, o.Annotate)
    with _call.list_file(units) as path:
        _call.run(_native.annotate, _inputs.corpus(inputs), path, output, options=given)
    return Path(output)


def tag(inputs: o.Corpus, output: o.Path, **options: Unpack[o.Tag]) -> Path:
    """Writes a corpus to `output` as CoNLL-U, with a part of speech and a lemma for each word."""
    _call.run(_native.tag, _inputs.corpus(inputs), output, options=o.checked(options, o.Tag))
    return Path(output)
