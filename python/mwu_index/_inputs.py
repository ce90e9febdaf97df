"""Reduces the shapes in which users hold a corpus to documents and lists of tokens, for the engine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import Any, NamedTuple

from . import _frames, _mistakes
from .errors import InputError

# The items from which the shape of a corpus is told.
_SAMPLE = 100
_EMPTY = "the corpus is empty; give paths, sentences, Texts or spaCy documents"


@dataclass(frozen=True)
class Texts:
    """Raw prose as a corpus.

    `documents` is one string or many; pairs of a name and a string, or a dictionary of those; pairs of a
    string and a dictionary of fields; a series; or a frame or rows as dictionaries, with text in `column`.
    """

    documents: Any
    column: Any = None
    id_column: Any = None


class Document(NamedTuple):
    """The start of a document. Without a `text`, its sentences follow."""

    name: str
    fields: Sequence[tuple[str, str]] = ()
    text: str | None = None


@dataclass(frozen=True)
class Stream:
    """A corpus in memory. The engine reads the items that are lists itself, and calls back for the others."""

    items: Iterator[Any]
    pending: list[Document | list[Any]] = field(default_factory=list)
    """What is left of the last item, the next part last."""

    def expand(self, item: Any, number: int) -> None:
        self.pending.extend([item] if isinstance(item, Document) else reversed(pieces(item, number)))

    @staticmethod
    def parts(token: Any, number: int) -> tuple[str, str, str]:
        """The word, tag and lemma of a token of any shape."""
        if isinstance(token, str):
            return token, "", ""
        if _is_spacy(token):
            token = _spacy_token(token)
        if isinstance(token, Iterable) and not isinstance(token, Mapping | set):
            word, *rest = list(token) or [None]
            tag, lemma, *_ = ["" if _frames.is_missing(part) else part for part in (*rest, "", "")]
            if len(rest) in (1, 2) and all(isinstance(part, str) for part in (word, tag, lemma)):
                return word, tag, lemma
        raise InputError(
            f"sentence {number} holds {token!r:.60}; give words, (word, tag) or (word, tag, lemma)"
        )


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def peek(
    items: Iterable[Any], is_in_doubt: Callable[[Any], bool] | None = None
) -> tuple[list[Any], Iterator[Any]]:
    """The first items, up to one that leaves no doubt about the shape, and then all of them."""
    rest, sample = iter(items), []
    for item in islice(rest, _SAMPLE):
        # A generator may fill one list again and again.
        sample.append(item.copy() if type(item) in (list, dict) else item)
        if not (is_in_doubt or _is_in_doubt)(item):
            break
    return sample, chain(sample, rest)


def _is_in_doubt(item: object) -> bool:
    return isinstance(item, str | Mapping) or _mistakes.is_like_a_token(item) or _frames.is_missing(item)


def _present(sample: Iterable[Any]) -> list[Any]:
    return [item for item in sample if not _frames.is_missing(item)]


def _has_context(item: object) -> bool:
    """Whether it is a pair such as spaCy's `as_tuples` takes or gives."""
    if not isinstance(item, tuple) or len(item) != 2:
        return False
    return isinstance(item[1], Mapping) or hasattr(item[0], "has_annotation")


def corpus(
    inputs: Any, column: Any = None, id_column: Any = None, *, strings_are_texts: bool = False
) -> list[str] | Stream:
    """The paths that `inputs` names, or a stream of what it holds."""
    if isinstance(inputs, Texts):
        column = inputs.column if column is None else column
        return Stream(
            texts(Texts(inputs.documents, column, inputs.id_column if id_column is None else id_column))
        )
    if hasattr(inputs, "sparkSession"):
        raise InputError(
            "a Spark DataFrame needs a shared file system; give it to Index.build with a path there"
        )
    if _frames.is_frame(inputs):
        return Stream(_rows(_frames.rows(inputs), column, id_column, _frames.labels(inputs)))
    if isinstance(inputs, Mapping):
        return corpus(Texts(inputs), column, id_column)
    is_series = _frames.is_series(inputs)
    if is_path(inputs) or _is_spacy(inputs):
        inputs = [inputs]
    elif isinstance(inputs, bytes) or not (isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")):
        raise InputError(f"the corpus is a {type(inputs).__name__}; give paths, sentences or Texts")
    sample, items = peek(_frames.values(inputs))
    if not sample:
        raise InputError(_EMPTY)
    sample = _present(sample)
    first = sample[0] if sample else ""
    if isinstance(first, Mapping):
        return Stream(_rows(items, column, id_column))
    _refuse_columns(column, id_column)
    if isinstance(first, str) and (is_series or strings_are_texts):
        if not _mistakes.are_files(sample):
            return Stream(_texts(items, _frames.labels(inputs)))
        if strings_are_texts:
            raise InputError(f"{first!r} names a file; to read files give pathlib.Path, and otherwise Texts")
    if is_path(first):
        if _mistakes.is_prose(first) and not os.path.exists(first):
            raise InputError(f"{first!r:.100}: no such file or folder; for raw text, give Texts(strings)")
        return [_path(item, number) for number, item in enumerate(items, 1)]
    if _has_context(first) and isinstance(first[0], str):
        return Stream(_texts(items))
    _mistakes.check_sentences(sample)
    return Stream(items)


def _refuse_columns(column: Any, id_column: Any) -> None:
    if column is not None or id_column is not None:
        raise TypeError("column and id_column can only be given with a frame, or with rows as dictionaries")


def _path(item: Any, number: int) -> str:
    if not is_path(item):
        raise InputError(f"input {number} is a {type(item).__name__}, among paths; for raw text, give Texts")
    return os.fsdecode(item)


def texts(given: Texts) -> Iterator[Document]:
    """A document for each text. A missing text gives an empty one."""
    source = [given.documents] if isinstance(given.documents, str) else given.documents
    if _frames.is_frame(source):
        return _rows(
            _frames.rows(source), given.column, given.id_column, _frames.labels(source), only_text=True
        )
    sample, items = peek(source.items() if isinstance(source, Mapping) else _frames.values(source))
    if any(isinstance(item, Mapping) for item in sample):
        return _rows(items, given.column, given.id_column, only_text=True)
    _refuse_columns(given.column, given.id_column)
    if isinstance(source, Mapping):
        return (_text(name, text, (), number) for number, (name, text) in enumerate(items, 1))
    return _texts(items, _frames.labels(source))


def _text(name: object, text: object, fields: Sequence[tuple[str, str]], number: int) -> Document:
    if not isinstance(text, str) and not _frames.is_missing(text):
        raise InputError(f"text {number} is a {type(text).__name__}; give a string, or a name and a string")
    return Document(str(name), fields, text if isinstance(text, str) else "")


def _name(row: Mapping[Any, Any], id_column: Any, default: object) -> str:
    name = row.get(id_column)
    return str(default if _frames.is_missing(name) else name)


def _texts(items: Iterable[Any], labels: Iterator[Any] | None = None) -> Iterator[Document]:
    for number, item, label in zip(count(1), items, labels or count(1)):
        if _has_context(item) and isinstance(item[1], Mapping):
            yield _text(_name(item[1], "id", label), item[0], _frames.fields(item[1], "id"), number)
        elif isinstance(item, tuple | list) and len(item) == 2:
            yield _text(item[0], item[1], (), number)
        else:
            yield _text(label, item, (), number)


def _rows(
    rows: Iterable[Any],
    column: Any,
    id_column: Any,
    labels: Iterator[Any] | None = None,
    *,
    only_text: bool = False,
) -> Iterator[Any]:
    """A string is a document. A list is a sentence, and neighbours that have the same id are one document."""
    sample, rows = peek(rows)
    if not (sample := [row for row in sample if isinstance(row, Mapping)]):
        raise InputError(_EMPTY)
    column = _frames.text_column(sample, column, id_column)
    id_column = "id" if id_column is None and column != "id" else id_column
    holds_text: bool | None = only_text or None
    previous = None
    for number, row, label in zip(count(1), rows, labels or count(1)):
        if _frames.is_missing(row):
            row = {}
        elif not isinstance(row, Mapping):
            raise InputError(f"row {number} is a {type(row).__name__}; give a dictionary for every row")
        name, value = _name(row, id_column, label), row.get(column)
        if _frames.is_missing(value):
            if only_text:
                yield Document(name, (), "")
            continue
        holds_text = isinstance(value, str) if holds_text is None else holds_text
        if holds_text:
            yield _text(name, value, _frames.fields(row, column, id_column), number)
        else:
            yield _Row(
                None if name == previous else Document(name, _frames.fields(row, column, id_column)), value
            )
            previous = name


@dataclass(frozen=True)
class _Row:
    document: Document | None
    sentence: Any


def _is_spacy(item: object) -> bool:
    return type(item).__module__.startswith("spacy.tokens")


def _spacy_token(token: Any) -> tuple[str, str, str]:
    return token.text, token.pos_ or token.tag_, token.lemma_


def spacy_sentences(item: Any) -> Iterable[Any]:
    """The sentences of a document, if it has any marked. Otherwise it is one, as a span is."""
    return item.sents if hasattr(item, "has_annotation") and item.has_annotation("SENT_START") else [item]


def pieces(item: Any, number: int) -> list[Document | list[Any]]:
    """One item of a corpus of sentences, as starts of documents and lists of tokens."""
    document = None
    if isinstance(item, _Row):
        document, item = item.document, item.sentence
    elif _has_context(item):
        item, context = item
        row = context if isinstance(context, Mapping) else {"id": context}
        document = Document(_name(row, "id", number), _frames.fields(row, "id"))
    elif hasattr(item, "has_annotation"):
        document = Document(str(number))
    start: list[Document | list[Any]] = [document] if document else []
    if _frames.is_missing(item):
        return []
    if isinstance(item, str | bytes | Mapping) or not isinstance(item, Iterable):
        raise InputError(f"sentence {number} is a {type(item).__name__}; give lists of words, or Texts")
    if _is_spacy(item):
        return [*start, *(list(map(_spacy_token, sentence)) for sentence in spacy_sentences(item))]
    return [*start, list(item)]
