"""Applies a list of units to lists of tokens."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, overload

from . import _command, _native
from .options import UnitList


class Match(NamedTuple):
    """`tokens[start:end]` is an occurrence of `unit`, which has this `rank` in the list, from 1."""

    start: int
    end: int
    unit: str
    rank: int


class Annotator:
    """Joins units as gensim's frozen `Phrases` does, and can be pickled.

    >>> Annotator(["new york"])[["I", "love", "New", "York"]]
    ['I', 'love', 'New_York']

    Where matches overlap, the longest wins, then the better rank.
    """

    def __init__(
        self,
        units: UnitList,
        *,
        joiner: str = "_",
        top: int | None = None,
        keep_case: bool = False,
        keep_punctuation: bool = False,
        encoding: str | None = None,
    ) -> None:
        self.joiner, self._options = joiner, (keep_case, keep_punctuation, top)
        with _command.list_file(units) as path:
            self._units = _native.Units.read(path, encoding, self._options)

    def __len__(self) -> int:
        return len(self._units)

    def __repr__(self) -> str:
        return f"<Annotator of {len(self):,} units>"

    def __call__(self, tokens: Sequence[str]) -> list[str]:
        """One sentence, with each unit as one token."""
        return self._units.join(_tokens(tokens), self.joiner)

    def find(self, tokens: Sequence[str]) -> list[Match]:
        """The units of one sentence, from left to right."""
        return [Match(*found) for found in self._units.find(_tokens(tokens))]

    @overload
    def __getitem__(self, tokens: list[str] | tuple[str, ...]) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, tokens: Iterable[Sequence[str]]) -> Iterable[list[str]]: ...
    def __getitem__(self, tokens: Any) -> Any:
        """One sentence, or a corpus of them. That is joined lazily, each time that it is read."""
        if isinstance(tokens, Iterator):
            # As a generator, it tells gensim and others that it can be read only once.
            return (self(sentence) for sentence in tokens)
        is_sentence = hasattr(tokens, "__len__") and all(map(_is_token, islice(tokens, 1)))
        return self(tokens) if is_sentence else _Joined(self, tokens)

    def __getstate__(self) -> tuple[Any, ...]:
        return self.joiner, self._options, self._units.lines()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.joiner, self._options, lines = state
        self._units = _native.Units(lines, self._options)


def _is_token(item: object) -> bool:
    return isinstance(item, str) or type(item).__module__ == "spacy.tokens.token"


def _tokens(tokens: Iterable[Any]) -> Sequence[str]:
    if isinstance(tokens, str):
        raise TypeError("give a list of tokens, not a string; mwu_index.annotate reads raw text")
    return tokens if isinstance(tokens, list) else [getattr(token, "text", token) for token in tokens]


class _Joined:
    def __init__(self, annotator: Annotator, sentences: Iterable[Sequence[str]]) -> None:
        self._annotator, self._sentences = annotator, sentences

    def __iter__(self) -> Iterator[list[str]]:
        return map(self._annotator, self._sentences)
