"""Applies a list of units to tokens and to raw text."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, overload

from . import _call, _frames, _inputs, _mistakes, _native
from .options import Path, UnitList

# In the order of a pickled state.
_OPTIONS = ("keep_case", "keep_punctuation", "top", "language", "variants", "model")


class _Span(NamedTuple):
    start: int
    end: int
    unit: str
    rank: int


class Match(_Span):
    """`tokens[start:end]` or `text[start:end]` is an occurrence of `unit`, which has this `rank`, from 1."""

    _pieces: list[tuple[int, int]] | None = None

    @property
    def pieces(self) -> list[tuple[int, int]]:
        """The start and the end of each run of its own words, without those that fill a gap or split it."""
        return self._pieces or [(self.start, self.end)]


def _match(start: int, end: int, unit: str, rank: int, pieces: list[tuple[int, int]] | None) -> Match:
    match = Match(start, end, unit, rank)
    if pieces:
        match._pieces = pieces
    return match


class Annotator:
    """Joins units as gensim's frozen `Phrases` does, and can be pickled.

    >>> Annotator(["new york"])[["I", "love", "New", "York"]]
    ['I', 'love', 'New_York']
    >>> Annotator(["new york"])["I love New York!"]
    'I love New_York!'
    >>> Annotator(["give up"], variants=True, language="en")[["She", "gave", "it", "up"]]
    ['She', 'gave_up', 'it']

    Where matches overlap, the longest wins, then the better rank.
    """

    def __init__(
        self,
        units: UnitList,
        *,
        joiner: str = _native.DEFAULT_JOINER,
        top: int | None = None,
        keep_case: bool = False,
        keep_punctuation: bool = False,
        encoding: str | None = None,
        language: str | None = None,
        variants: bool = False,
        model: Path | None = None,
    ) -> None:
        self.joiner = joiner
        values = keep_case, keep_punctuation, top, language, variants, model and os.path.abspath(model)
        self._options = dict(zip(_OPTIONS, values, strict=True))
        with _call.list_file(units) as path:
            self._units = _native.Annotator.read(path, {**self._options, "encoding": encoding})

    def __len__(self) -> int:
        return len(self._units)

    def __repr__(self) -> str:
        return f"<Annotator of {len(self):,} units>"

    def find(self, sentence: str | Iterable[str]) -> list[Match]:
        """The units of a list of tokens, or of raw text, from left to right."""
        if isinstance(sentence, str):
            return [_match(*found) for found in self._units.find_in_text(sentence)]
        return [_match(*found) for found in self._units.find(list(sentence))]

    def find_tagged(self, sentence: Iterable[tuple[str, str, str]]) -> list[Match]:
        """As `find`, for tokens of a form, a lemma and a universal tag, which `variants` then go by."""
        return [_match(*found) for found in self._units.find_tagged(list(sentence))]

    def words(self, text: str) -> list[str]:
        """The tokens of raw text, with each unit as one."""
        return self._units.words(text, self.joiner)

    def _one(self, item: Any) -> Any:
        if type(item) is list:
            return self._units.join(item, self.joiner)
        if isinstance(item, str):
            return self._units.join_text(item, self.joiner)
        if _frames.is_missing(item):
            return item
        if isinstance(item, Mapping) or _frames.is_frame(item):
            raise TypeError("give the annotator one column, or Texts(rows, column=...)")
        return self._units.join(list(item), self.joiner)

    @overload
    def __getitem__(self, given: str) -> str: ...
    @overload
    def __getitem__(self, given: list[str] | tuple[str, ...]) -> list[str]: ...
    @overload
    def __getitem__(self, given: Any) -> Any: ...
    def __getitem__(self, given: Any) -> Any:
        """Joins the units of raw text or of a list of tokens, or of each of many.

        A series gives a series, a dictionary a dictionary, and `Texts` a list. Any other corpus is joined
        lazily, each time that it is read.
        """
        if type(given) is list and given and type(given[0]) is str and " " not in given[0]:
            return self._units.join(given, self.joiner)
        if isinstance(given, str) or _frames.is_missing(given) or _frames.is_frame(given):
            return self._one(given)
        if isinstance(given, _inputs.Texts):
            return [self._one(document.text) for document in _inputs.texts(given)]
        if isinstance(given, Mapping):
            return {name: self._one(item) for name, item in given.items()}
        if _frames.is_series(given):
            return _frames.like(given, [self._one(item) for item in _frames.values(given)])
        if isinstance(given, Iterator):
            # As a generator, it tells gensim and others that it can be read only once.
            return iter(_Joined(self, given))
        if not hasattr(given, "__len__"):
            return _Joined(self, given)
        sample, _ = _inputs.peek(given)
        if sample and not _is_token(sample[0]):
            _mistakes.check_sentences(sample)
            return _Joined(self, given)
        is_prose = _mistakes.most(map(_mistakes.is_prose, sample))
        is_ordered = isinstance(given, Sequence) or _frames.library(given) in ("numpy", "spacy")
        if not is_ordered or (is_prose and not isinstance(given, list | tuple)):
            return [self._one(item) for item in given]
        if is_prose:
            advice = "a list of strings is one sentence of tokens; for raw texts, give Texts(strings)"
            warnings.warn(advice, stacklevel=2)
        return self._one(given)

    def __call__(self, given: Any) -> Any:
        """As `annotator[given]`, but an iterator is the tokens of one sentence."""
        return self._one(given) if isinstance(given, Iterator) else self[given]

    def __getstate__(self) -> tuple[Any, ...]:
        return self.joiner, tuple(self._options.values()), self._units.lines()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.joiner, values, lines = state
        self._options = dict(zip(_OPTIONS, values, strict=False))
        self._units = _native.Annotator(lines, self._options)


def _is_token(item: object) -> bool:
    return isinstance(item, str) or type(item).__module__ == "spacy.tokens.token"


class _Joined:
    def __init__(self, annotator: Annotator, items: Iterable[Any]) -> None:
        self._annotator, self._items = annotator, items

    def __iter__(self) -> Iterator[Any]:
        sample, items = _inputs.peek(self._items, _mistakes.is_like_a_token)
        _mistakes.check_sentences(sample)
        yield from map(self._annotator._one, items)
