"""The keyword arguments of each command: the flags of `mwu-index COMMAND --help`, with `_` for `-`.

crates/python/src/options.rs reads them.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from ._inputs import Texts
from ._progress import Callback

Path = str | os.PathLike[str]
Corpus = Path | Texts | Iterable[Any]
UnitList = Path | Iterable[Any]
"""A file, a `Table`, a frame with a column `unit`, or units as strings or as sequences of words."""
Conditions = str | Sequence[str] | Mapping[str, Any]
"""Such as `"year>=1900"`, a list of those, or `{"genre": ["news", "blog"]}`."""


_Lines = Literal["text", "tokens", "tagged", "conllu", "vertical", "pku", "jsonl"]
_Documents = Literal[
    "html", "markdown", "pdf", "docx", "odt", "epub", "xml", "tmx", "xliff", "csv", "parquet"
]


class Resources(TypedDict, total=False):
    memory: str | int | None
    threads: int | None
    temp_dir: Path | None
    progress: Callback | bool | None


class Input(Resources, total=False):
    format: Literal["auto"] | _Lines | _Documents | None
    encoding: str | None
    language: str | None
    only_language: bool
    model: Path | None
    dictionary: Path | None
    columns: str | None
    text_field: str | None
    metadata: Path | None
    metadata_encoding: str | None
    exclude: str | Sequence[str] | None
    skip_errors: bool


class Tag(Input, total=False):
    force: bool


class Reading(Input, total=False):
    no_tags: bool
    keep_case: bool
    lemmas: bool
    xpos: bool


class Build(Reading, total=False):
    dedupe: bool
    force: bool
    append: bool


class Counting(Resources, total=False):
    lemmas: bool
    window: int | None
    min_freq: int | None
    keep_punctuation: bool


class Comparing(TypedDict, total=False):
    where: Conditions | None
    min_documents: int | None
    reference: Path | None
    reference_where: Conditions | None


class Extract(Counting, Comparing, total=False):
    method: Literal["ranked", "helas", "affinity"] | None
    gaps: bool
    by_form: bool
    terms: bool
    lexicon: UnitList | None
    tagset: Path | None
    list_encoding: str | None
    pattern: str | None
    kind: str | Sequence[str] | None
    only: Literal["accepted", "new"] | None
    min_length: int | None
    max_length: int | None
    sort: str | None
    top: int | None
    alpha: float | None
    min_log_likelihood: float | None
    min_t_score: float | None
    stopwords: Path | Iterable[str] | None


class ExtractFromTexts(Extract, Reading, total=False):
    dedupe: bool


class Ngrams(Resources, Comparing, total=False):
    min_length: int | None
    max_length: int | None
    min_freq: int | None
    gaps: bool
    lemmas: bool
    tags: bool
    keep_punctuation: bool
    top: int | None


class NgramsFromTexts(Ngrams, Reading, total=False):
    dedupe: bool


class Report(Extract, total=False):
    by: str | Sequence[str] | None
    examples: int | None
    fields: str | Sequence[str] | None
    sweep: bool
    title: str | None
    force: bool


class Sweep(Counting, total=False):
    alphas: Sequence[float] | None
    gaps: bool


class Count(TypedDict, total=False):
    where: Conditions | None
    lemmas: bool
    keep_punctuation: bool
    variants: bool
    tagset: Path | None


class Concordance(Resources, Count, total=False):
    width: int | None
    sort: Literal["left", "right"] | None
    sample: int | None
    seed: int | None
    fields: str | Sequence[str] | None
    top: int | None


class Collocates(Counting, total=False):
    where: Conditions | None
    word_class: str | Sequence[str] | None
    variants: bool
    tagset: Path | None
    left: int | None
    right: int | None
    no_fillers: bool
    sort: str | None
    top: int | None


class Explain(Counting, total=False):
    method: Literal["helas", "ranked"] | None
    by_form: bool
    terms: bool
    alpha: float | None
    top: int | None


class Evaluate(Resources, total=False):
    at: int | Sequence[int] | None
    exclude: UnitList | None
    index: Path | None
    min_freq: int | None
    keep_punctuation: bool
    keep_case: bool
    encoding: str | None
    gold_encoding: str | None


class Annotate(Reading, total=False):
    units_encoding: str | None
    variants: bool
    tagset: Path | None
    top: int | None
    keep_punctuation: bool
    output_format: Literal["text", "jsonl", "conllu"] | None
    joiner: str | None
    words: bool
    escape: bool
    force: bool


class Train(Resources, total=False):
    encoding: str | None
    force: bool


def checked(options: Mapping[str, Any], allowed: Any) -> dict[str, Any]:
    """Refuses a keyword that the command lacks, as Python does."""
    for name in options.keys() - allowed.__annotations__.keys():
        raise TypeError(
            f"unexpected keyword argument {name!r}; there are {', '.join(allowed.__annotations__)}"
        )
    return dict(options)
