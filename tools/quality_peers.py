"""The ranked lists of gensim and NLTK. Each has several recipes, so that it can be scored by its best."""

import sys
from collections.abc import Callable, Iterator
from itertools import groupby

from peers import is_word
from quality_corpora import Case, Sentence

# The fewest occurrences: the default of mwu-index, that of gensim, and one between.
MIN_COUNTS = (2, 3, 5)


def segments(case: Case) -> list[Sentence]:
    """The runs of words between punctuation, in lower case, as mwu-index sees them."""
    return [
        [(sys.intern(word.lower().replace("’", "'")), sys.intern(tag.lower())) for word, tag in run]
        for sentence in case.sentences()
        for is_words, run in groupby(sentence, lambda token: bool(is_word(token[0])))
        if is_words
    ]


def gensim_lists(case: Case) -> Iterator[list[str]]:
    """Phrases by NPMI, with and without the connector words that let it find "point of view"."""
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    text = [[word for word, _ in segment] for segment in segments(case)]
    for connectors in (frozenset[str](), ENGLISH_CONNECTOR_WORDS):
        phrases = Phrases(text, scoring="npmi", threshold=0.0, delimiter=" ", connector_words=connectors)
        for phrases.min_count in MIN_COUNTS:
            scores = phrases.export_phrases()
            # Pairs of words that occur nowhere else tie at 1, so the commoner goes first.
            yield sorted(scores, key=lambda unit: (-round(scores[unit], 12), -phrases.vocab[unit], unit))


def nltk_lists(case: Case) -> Iterator[list[str]]:
    """Bigrams by log-likelihood: an adjective or noun and then a noun, or without tags, no stop word."""
    from gensim.parsing.preprocessing import STOPWORDS
    from nltk.collocations import BigramCollocationFinder
    from nltk.metrics import BigramAssocMeasures

    tagset = case.tagset
    text = segments(case)
    finder = BigramCollocationFinder.from_documents([word for word, _ in segment] for segment in text)
    finder.apply_freq_filter(min(MIN_COUNTS))
    if tagset is None:
        finder.apply_word_filter(STOPWORDS.__contains__)
        yield [" ".join(pair) for pair, _ in finder.score_ngrams(BigramAssocMeasures.likelihood_ratio)]
        return

    # The filter can follow counts of words, or counts of words with their tags.
    tagged = BigramCollocationFinder.from_documents(text)
    tagged.apply_ngram_filter(
        lambda first, last: (
            not (first[1].startswith(tagset.adjectives + tagset.nouns) and last[1].startswith(tagset.nouns))
        )
    )
    shaped: dict[tuple[str, str], int] = {}
    for ((first, _), (last, _)), count in tagged.ngram_fd.items():
        shaped[first, last] = shaped.get((first, last), 0) + count
    finder.apply_ngram_filter(lambda *pair: 2 * shaped.get(pair, 0) < finder.ngram_fd[pair])
    for min_count in MIN_COUNTS:
        finder.apply_freq_filter(min_count)
        yield [" ".join(pair) for pair, _ in finder.score_ngrams(BigramAssocMeasures.likelihood_ratio)]
        tagged.apply_freq_filter(min_count)
        ranked = tagged.score_ngrams(BigramAssocMeasures.likelihood_ratio)
        yield [f"{first} {last}" for ((first, _), (last, _)), _ in ranked]


PEERS: dict[str, Callable[[Case], Iterator[list[str]]]] = {"gensim": gensim_lists, "NLTK": nltk_lists}
