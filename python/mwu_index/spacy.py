"""A spaCy component that marks the units of a list as spans.

>>> nlp.add_pipe("mwu_index", config={"units": "units.tsv"})
>>> doc = nlp("We left New York.")
>>> doc.spans["mwu"]
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from . import _inputs
from .annotator import Annotator


class UnitSpans:
    """Sets `doc.spans[spans_key]`. Each span has the label `MWU`, and its unit as its `id_`.

    The span of a split unit covers the words between. `doc.spans[spans_key].attrs["pieces"]` has, for each
    span, the start and the end of each run of its own tokens.
    """

    def __init__(self, units: Any, spans_key: str, lemmas: bool, **options: Any) -> None:
        self.spans_key, self.lemmas = spans_key, lemmas
        self._units, self._options = units, options
        self._annotator: Annotator | None = None

    @property
    def annotator(self) -> Annotator:
        """The list is read at its first use, since a saved pipeline brings its own copy."""
        if self._annotator is None:
            if self._units is None:
                raise ValueError(
                    'the component has no units; give config={"units": ...}, or set its annotator'
                )
            self._annotator = Annotator(self._units, **self._options)
        return self._annotator

    @annotator.setter
    def annotator(self, annotator: Annotator) -> None:
        self._annotator = annotator

    def __call__(self, doc: Doc) -> Doc:
        spans, pieces = [], []
        is_tagged = doc.has_annotation("POS") and doc.has_annotation("LEMMA")
        for sentence in _inputs.spacy_sentences(doc):
            # A unit may be wrapped over a line end, but not over a blank line.
            tokens = [token for token in sentence if not token.is_space or token.text.count("\n") > 1]
            words = [(self.lemmas and token.lemma_) or token.text for token in tokens]
            tagged = ((word, token.lemma_, token.pos_) for word, token in zip(words, tokens, strict=True))
            for match in self.annotator.find_tagged(tagged) if is_tagged else self.annotator.find(words):
                start, end, unit, _ = match
                spans.append(Span(doc, tokens[start].i, tokens[end - 1].i + 1, "MWU", span_id=unit))
                pieces.append([[tokens[start].i, tokens[end - 1].i + 1] for start, end in match.pieces])
        doc.spans[self.spans_key] = spans
        doc.spans[self.spans_key].attrs["pieces"] = pieces
        return doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return json.dumps(self.annotator.__getstate__()).encode()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "UnitSpans":
        self._annotator = Annotator.__new__(Annotator)
        self._annotator.__setstate__(json.loads(data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "UnitSpans":
        return self.from_bytes(Path(path).read_bytes())


@Language.factory(
    "mwu_index",
    assigns=["doc.spans"],
    default_config={"units": None, "spans_key": "mwu", "lemmas": False, "variants": False, "options": {}},
)
def make_unit_spans(
    nlp: Language,
    name: str,
    units: str | list[str] | None,
    spans_key: str,
    lemmas: bool,
    variants: bool,
    options: dict[str, Any],
) -> UnitSpans:
    """`units` is a path or a list of strings, and `options` are those of an `Annotator`."""
    if variants:
        options = {"variants": True, "language": None if nlp.lang == "xx" else nlp.lang, **options}
    return UnitSpans(units, spans_key, lemmas, **options)
