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
    """Sets `doc.spans[spans_key]`. Each span has the label `MWU`, and its unit as its `id_`."""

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
        spans = []
        for sentence in _inputs.spacy_sentences(doc):
            # A unit may be wrapped over a line end, but not over a blank line.
            tokens = [token for token in sentence if not token.is_space or token.text.count("\n") > 1]
            words = [(self.lemmas and token.lemma_) or token.text for token in tokens]
            for start, end, unit, _ in self.annotator.find(words):
                spans.append(Span(doc, tokens[start].i, tokens[end - 1].i + 1, "MWU", span_id=unit))
        doc.spans[self.spans_key] = spans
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
    default_config={"units": None, "spans_key": "mwu", "lemmas": False, "options": {}},
)
def make_unit_spans(
    nlp: Language,
    name: str,
    units: str | list[str] | None,
    spans_key: str,
    lemmas: bool,
    options: dict[str, Any],
) -> UnitSpans:
    """`units` is a path or a list of strings, and `options` are those of an `Annotator`."""
    return UnitSpans(units, spans_key, lemmas, **options)
