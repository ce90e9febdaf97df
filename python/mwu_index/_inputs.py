"""Python objects as a corpus: they are streamed to the engine in formats that it reads anyway."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from .errors import InputError

_CHUNK = 256 << 10
_COLUMNS = "# global.columns = ID FORM UPOS LEMMA\n"


@dataclass(frozen=True)
class Texts:
    """Raw prose as a corpus: a document for each string, or for each pair of a name and a string."""

    documents: Iterable[str | tuple[object, str]]


@dataclass(frozen=True)
class Stream:
    format: str
    chunks: Iterator[bytes]

    def read(self) -> bytes:
        return next(self.chunks, b"")


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def corpus(inputs: Any) -> list[str] | Stream:
    """The paths that `inputs` names, or a stream of what it holds."""
    if is_path(inputs):
        return [os.fspath(inputs)]
    if isinstance(inputs, Texts):
        if isinstance(inputs.documents, str):
            return corpus(Texts([inputs.documents]))
        return Stream("jsonl", _in_chunks(_records(inputs.documents)))
    items = iter([inputs] if _is_spacy(inputs) else inputs)
    for first in items:
        if is_path(first):
            return [os.fspath(path) for path in chain([first], items)]
        return sentences(chain([first], items))
    raise InputError("the corpus is empty; give paths, sentences or spaCy documents")


def _in_chunks(texts: Iterable[str]) -> Iterator[bytes]:
    pending: list[str] = []
    size = 0
    for text in chain(texts, [None]):
        if text is not None:
            pending.append(text)
            size += len(text)
        if size >= _CHUNK or (text is None and size):
            # To the engine, a NUL marks a binary file. Half a surrogate pair is no character.
            yield "".join(pending).replace("\0", "\ufffd").encode(errors="replace")
            pending, size = [], 0


def _records(documents: Iterable[Any]) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        is_pair = isinstance(document, tuple | list) and len(document) == 2
        name, text = document if is_pair else (number, document)
        if not isinstance(text, str | None):
            raise InputError(
                f"text {number} is a {type(text).__name__}; give a string, or a name and a string"
            )
        record = {"id": str(name), "text": (text or "").replace("\0", "\ufffd")}
        yield json.dumps(record, ensure_ascii=False) + "\n"


@dataclass(frozen=True)
class NewDocument:
    """Among sentences, the start of a document."""

    name: object


def _is_spacy(item: object) -> bool:
    return type(item).__module__.startswith("spacy.tokens")


def _field(text: str) -> str:
    return " ".join(text.split())


def _spacy_sentences(item: Any) -> Iterator[list[tuple[str, str, str]]]:
    is_doc = hasattr(item, "has_annotation")
    for sentence in item.sents if is_doc and item.has_annotation("SENT_START") else [item]:
        yield [(token.text, token.pos_ or token.tag_, token.lemma_) for token in sentence]


def _sentences(items: Iterable[Any]) -> Iterator[str]:
    """CoNLL-U Plus, in which a word may hold spaces, slashes or anything else."""
    yield _COLUMNS
    is_tagged = None
    for number, item in enumerate(items, 1):
        if isinstance(item, NewDocument) or hasattr(item, "has_annotation"):
            yield f"# newdoc id = {_field(str(item.name)) if isinstance(item, NewDocument) else number}\n"
            if isinstance(item, NewDocument):
                continue
        if isinstance(item, str | bytes) or not isinstance(item, Iterable):
            raise InputError(f"sentence {number} is a {type(item).__name__}; give lists of words, or Texts")
        for sentence in _spacy_sentences(item) if _is_spacy(item) else [item]:
            lines = []
            for token in sentence:
                word, tag, lemma = (token, "", "") if isinstance(token, str) else _parts(token, number)
                if word := _field(word):
                    is_tagged = bool(tag) if is_tagged is None else is_tagged
                    if tag and not is_tagged:
                        raise InputError(
                            f"sentence {number} has tags, but the first has none; tag all, or none"
                        )
                    lines.append(f"1\t{word}\t{tag or '_'}\t{lemma or '_'}\n")
            yield "".join(lines) + "\n"


def _parts(token: Any, number: int) -> tuple[str, str, str]:
    if _is_spacy(token):
        token = (token.text, token.pos_ or token.tag_, token.lemma_)
    if isinstance(token, tuple | list) and len(token) in (2, 3) and isinstance(token[0], str):
        tag, lemma = token[1] or "", (len(token) == 3 and token[2]) or ""
        if isinstance(tag, str) and isinstance(lemma, str):
            return token[0], _field(tag), _field(lemma)
    raise InputError(f"sentence {number} holds {token!r:.60}; give words, (word, tag) or (word, tag, lemma)")


def sentences(items: Iterable[Any]) -> Stream:
    return Stream("conllu", _in_chunks(_sentences(items)))
