"""Corpora that are Python objects, and calls that take long."""

import itertools
import os
import signal
import sqlite3
import threading
import time

import pytest
from conftest import harbour_sentences
from spacy.tokens import Doc
from spacy.vocab import Vocab

from mwu_index import Index, InputError, Texts


def test_pairs_give_what_their_files_give(harbour, tmp_path):
    index = Index.build(iter(harbour_sentences()), tmp_path / "i")
    assert list(index.extract(method="helas")) == list(harbour.extract(method="helas"))
    assert "6,728 tokens" in " ".join(index.notes)


def test_texts_are_tagged_and_words_only_in_a_named_language(tmp_path):
    text = "The children gave up their games when the weather turned cold, and have been reading ever since. "
    index = Index.build(Texts([text] * 3), tmp_path / "texts")
    assert index.info()["language"] == "en" and index.count("give/VERB up", lemmas=True) == 3
    assert "\tgave\tgive\tVERB\t" in index.tag(Texts("She gave up."), tmp_path / "a.conllu").read_text()
    assert Index.build(Texts([text] * 3), tmp_path / "plain", no_tags=True).info()["tags"] == 0
    assert Index.build([text.split()] * 3, tmp_path / "words").info()["tags"] == 0
    assert Index.build([text.split()] * 3, tmp_path / "named", language="English").count("games/NOUN") == 3


def test_a_word_may_hold_anything(tmp_path):
    words = ["#", "1/2", "New York", "a\tb\nc", "<s>", "_", "\ufeffx\0", "", "\n"]
    index = Index.build([words, [], words], tmp_path / "i")
    assert index.info()["tokens"] == 14
    assert index.count([r"# 1/2 new\ york a\ b\ c <s> \_"], keep_punctuation=True) == [2]


def test_spacy_documents_keep_their_sentences_tags_and_lemmas(tmp_path):
    def document(verb):
        words = ["She", verb, "\n", "up", "Tea", "won"]
        pos = ["PRON", "VERB", "SPACE", "ADP", "NOUN", "VERB"]
        lemmas = ["she", "give", "\n", "up", "tea", "win"]
        return Doc(
            Vocab(), words, pos=pos, lemmas=lemmas, sent_starts=[True, False, False, False, True, False]
        )

    index = Index.build(map(document, ["gave", "gives"]), tmp_path / "i", lemmas=True)
    assert index.count(["give/VERB up/ADP", "up tea"]) == [2, 0]
    assert index.documents().column("document") == ["1", "2"]
    assert Index.build([Doc(Vocab(), ["green", "tea"])], tmp_path / "j").count("green tea") == 1


def test_an_index_of_forms_also_answers_by_lemma(tmp_path):
    sentences = [[(verb, "VERB", "give"), ("up", "ADP", "up")] for verb in ["gave", "gives"]]
    index = Index.build(sentences, tmp_path / "i")
    assert (index.count("give up"), index.count("give up", lemmas=True)) == (0, 2)
    assert len(index.concordance("give", lemmas=True)) == 2
    assert index.extract(lemmas=True).column("freq") == [2]
    assert index.info()["has_lemmas"] is True and len(index.fields()) == 0


def test_texts_are_tokenised(tmp_path):
    index = Index.build(Texts([("a", "Green tea.\nCups break."), "Green tea!"]), tmp_path / "i")
    assert index.count(["green tea", "tea cups"]) == [2, 0]
    assert index.documents().column("document") == ["a", "2"]


def test_an_iterator_stays_on_its_own_thread(tmp_path):
    database = sqlite3.connect(":memory:")
    rows = database.execute("select 'green', 'tea' from (select 1 union all select 2)")
    assert Index.build(rows, tmp_path / "i").count("green tea") == 2


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([], "empty"),
        ([[], []], "empty"),
        ([["a"], "raw prose"], "sentence 2 is a str"),
        ([["a"], [("b", "NN")]], "sentence 2 has tags"),
        ([[1, 2]], "sentence 1 holds 1"),
        (Texts([3]), "text 1"),
    ],
)
def test_a_bad_corpus_leaves_nothing(corpus, message, tmp_path):
    with pytest.raises(InputError, match=message):
        Index.build(corpus, tmp_path / "i")
    assert list(tmp_path.iterdir()) == []


def test_an_iterator_that_fails_late_leaves_nothing(tmp_path):
    def sentences():
        yield from itertools.repeat(["green", "tea"], 200_000)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        Index.build(sentences(), tmp_path / "i")
    assert list(tmp_path.iterdir()) == []


def test_other_threads_run_progress_is_heard_and_ctrl_c_stops(tmp_path):
    """The corpus is an endless pipe, fed by a thread that needs the interpreter's lock."""
    os.mkfifo(pipe := tmp_path / "pipe.tok")
    steps = []

    def feed():
        with open(pipe, "wb", buffering=0) as file, pytest.raises(BrokenPipeError):
            while not steps:
                file.write(b"green tea\n" * 10_000)
            os.kill(os.getpid(), signal.SIGINT)
            while True:
                file.write(b"green tea\n" * 10_000)
                time.sleep(0.001)

    (feeder := threading.Thread(target=feed, daemon=True)).start()
    with pytest.raises(KeyboardInterrupt):
        Index.build(pipe, tmp_path / "i", memory="64M", progress=lambda step, *_: steps.append(step))
    feeder.join()
    assert steps[0] == "Indexing" and list(tmp_path.iterdir()) == [pipe]
