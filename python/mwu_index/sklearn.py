"""A scikit-learn transformer that learns the units of its training texts, and joins them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _frames, _inputs, _native
from .annotator import Annotator
from .lists import extract


class UnitTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc,unused-ignore]
    """Makes each unit one token, for a vectorizer that follows.

    >>> make_pipeline(UnitTransformer(top=5000), CountVectorizer(), MultinomialNB())

    A string gives its tokens with spaces between them, and a list of tokens gives a list. `options` holds any
    other keyword arguments of `mwu_index.extract`. After `fit`, `units_` lists the units, best first.
    With `variants`, a unit is also joined in other forms, and across the words that split it.
    """

    # For a transformer that was pickled without it.
    variants = False

    def __init__(
        self,
        *,
        top: int | None = None,
        min_freq: int | None = None,
        joiner: str = _native.DEFAULT_JOINER,
        variants: bool = False,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.top, self.min_freq, self.joiner, self.options = top, min_freq, joiner, options
        self.variants = variants

    def fit(self, X: Any, y: Any = None) -> UnitTransformer:
        options: Any = {"top": self.top, "min_freq": self.min_freq, **(self.options or {})}
        sample, items = _inputs.peek(_documents(X))
        table = extract(_inputs.Texts(items) if _holds_text(sample) else items, **options)
        shared = ("keep_case", "keep_punctuation", "language", "model")
        matching = {name: options[name] for name in shared if name in options}
        self.annotator_ = Annotator(table, joiner=self.joiner, variants=self.variants, **matching)
        self.units_ = table.column("unit")
        return self

    def transform(self, X: Any) -> list[Any]:
        check_is_fitted(self)
        items = ("" if _frames.is_missing(item) else item for item in _documents(X))
        annotator = self.annotator_
        return [
            " ".join(annotator.words(item)) if isinstance(item, str) else annotator(item) for item in items
        ]

    def fit_transform(self, X: Any, y: Any = None) -> list[Any]:
        # An iterator can be read only once.
        documents = list(_documents(X))
        return self.fit(documents).transform(documents)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _documents(given: Any) -> Any:
    if isinstance(given, str):
        raise ValueError("give a collection of texts, not one string")
    if _frames.is_frame(given) or isinstance(given, _inputs.Texts):
        texts = given if isinstance(given, _inputs.Texts) else _inputs.Texts(given)
        return (document.text for document in _inputs.texts(texts))
    return given.values() if isinstance(given, Mapping) else _frames.values(given)


def _holds_text(sample: list[Any]) -> bool:
    return all(isinstance(item, str) or _frames.is_missing(item) for item in sample)
