"""Shapes that could be read as a corpus, but that almost surely mean something else."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from .errors import InputError

_COMMON_TAG = re.compile(
    r"AD[JPV]|AUX|[CS]CONJ|DET|NOUN|NUM|PRON|PROPN|PUNCT|VERB|(NN|VB|JJ|RB).?.?|DT|IN|\."
)


def most(answers: Iterable[object]) -> bool:
    found = [bool(answer) for answer in answers]
    return 2 * sum(found) > len(found)


def is_prose(value: object) -> bool:
    return isinstance(value, str) and " " in value.strip()


def are_files(sample: Sequence[Any]) -> bool:
    return most(isinstance(value, str | os.PathLike) and os.path.exists(value) for value in sample)


def _are_tags(words: Sequence[str], tags: Sequence[str]) -> bool:
    return (
        (most(map(str.isupper, tags)) and not most(map(str.isupper, words)))
        or (most(map(str.isascii, tags)) and not most(map(str.isascii, words)))
        or all(len(tag) <= 2 for tag in tags)
        or 2 * len(set(tags)) <= len(set(words))
    )


def is_like_a_token(item: object) -> bool:
    return (
        isinstance(item, tuple | list) and len(item) in (2, 3) and all(isinstance(part, str) for part in item)
    )


def check_sentences(sample: Sequence[Any]) -> None:
    """Refuses the tokens of one sentence, and named texts, where sentences are expected."""
    if not sample or not all(map(is_like_a_token, sample)):
        return
    firsts, seconds = [item[0] for item in sample], [item[1] for item in sample]
    # A short list is usually the sentence that it seems to be, and a short tuple seldom is.
    are_tuples = isinstance(sample[0], tuple)
    if are_tuples and most(is_prose(item[0]) or is_prose(item[1]) for item in sample):
        raise InputError(f"{sample[0]!r:.60} holds raw text; give Texts(pairs), each a name and then a text")
    if most(map(_COMMON_TAG.fullmatch, seconds)) or (are_tuples and _are_tags(firsts, seconds)):
        raise InputError(
            f"{sample[0]!r:.60} looks like a word and its tag, where a sentence should be; give a list "
            "for each sentence, as in [pairs], or to an Annotator the words alone"
        )
