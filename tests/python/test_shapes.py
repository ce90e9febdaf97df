"""The shapes in which users hold their texts are read rightly, or refused with what to pass."""

import pickle
from datetime import date

import numpy
import pandas
import polars
import pyarrow
import pytest
import spacy
from conftest import HARBOUR, command
from spacy.tokens import Doc
from spacy.vocab import Vocab

import mwu_index
from mwu_index import Annotator, Index, InputError, Texts, UsageError, _inputs

A, B = "Green tea is hot.", "We like green tea."
COLUMNS = {"id": ["a", "x", "b"], "body": [A, None, B], "year": [1961, 1962, None]}
ROWS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]
FLAT = [("green", "ADJ"), ("tea", "NOUN")] * 2


@pytest.mark.parametrize("wrap", [lambda corpus: corpus, Texts], ids=["bare", "Texts"])
@pytest.mark.parametrize(
    ("corpus", "names"),
    [
        (pandas.Series([A, None, B]), "13"),
        (pandas.Series([numpy.nan, A, pandas.NA, B], index=list("xayb"), dtype=object), "ab"),
        (polars.Series([A, None, B]), "13"),
        (pyarrow.array([A, None, B]), "13"),
        (pandas.DataFrame(COLUMNS), "ab"),
        (pandas.DataFrame(COLUMNS).set_index("id"), "ab"),
        (pandas.DataFrame({0: [A, B]}), "12"),
        (polars.DataFrame(COLUMNS), "ab"),
        (pyarrow.table(COLUMNS), "ab"),
        (ROWS, "ab"),
        ([{"text": A, "id": 1, "author": "Ann Lee"}, {"text": B, "id": 2}], "12"),
        ({"a": A, "b": B}, "ab"),
        ([(A, {"id": "a"}), (B, {"year": 1961})], "a2"),
    ],
)
def test_texts_are_read_and_their_names_are_not(corpus, names, wrap, tmp_path):
    index = Index.build(wrap(corpus), tmp_path / "i")
    assert (index.count("green tea"), index.info()["tokens"]) == (2, 10)
    assert index.documents().column("document") == list(names)


@pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame])
def test_columns_can_be_named_and_may_hold_tokens(frame, tmp_path):
    table = frame({"url": ["u", "u", "v"], "title": ["x y"] * 3, "words": [["green", "tea"], ["hot"], None]})
    with pytest.raises(UsageError, match="column= one of 'url', 'title', 'words'"):
        Index.build(table, tmp_path / "i")
    with pytest.raises(UsageError, match="no column 'body'"):
        Index.build(table, tmp_path / "i", column="body")
    index = Index.build(table, tmp_path / "i", column="words", id_column="url")
    assert (index.count(["green tea", "tea hot"]), list(index.documents())) == ([1, 0], [("u", 3)])
    assert Index.build(table["words"], tmp_path / "j").count("green tea") == 1
    assert Index.build(Texts(table, column="title"), tmp_path / "k").count("x y") == 3


def test_short_columns_become_fields():
    row = {
        "id": 7,
        "text": A,
        "day": date(1961, 1, 2),
        "n": 3,
        "no": numpy.nan,
        "long": "x" * 999,
        "list": [1],
    }
    assert list(_inputs.texts(Texts([row]))) == [("7", [("day", "1961-01-02"), ("n", "3")], A)]


def test_spacy_documents_with_their_contexts(tmp_path):
    docs = spacy.blank("en").pipe([(A, {"id": "a", "year": 1961}), (B, "b")], as_tuples=True)
    index = Index.build(docs, tmp_path / "i")
    assert (index.count("green tea"), list(index.documents())) == (2, [("a", 5), ("b", 5)])


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (FLAT, r"a word and its tag.*\[pairs\]"),
        (iter(FLAT), "a word and its tag"),
        ([list(pair) for pair in FLAT], "a word and its tag"),
        ([("绿", "a"), ("茶", "n")], "a word and its tag"),
        ([("a", A), ("b", B)], r"Texts\(pairs\)"),
        ([A, B], r"Texts\(strings\)"),
        (COLUMNS, "text 1 is a list"),
        ([{"text": A}, "loose"], "row 2 is a str"),
        ([["a"], {"text": A}], "sentence 2 is a dict"),
        ([[{"form": "a", "tag": "X"}]], "sentence 1 holds"),
        (pandas.Series([1, 2]), "sentence 1 is a int"),
        (pandas.DataFrame({"text": []}), "empty"),
        (polars.LazyFrame(COLUMNS), "collect"),
        (7, "the corpus is a int"),
    ],
)
def test_a_wrong_shape_says_what_to_pass(corpus, message, tmp_path):
    with pytest.raises(InputError, match=message):
        Index.build(corpus, tmp_path / "i")
    assert list(tmp_path.iterdir()) == []


def test_a_series_of_paths_stays_paths(harbour, tmp_path):
    paths = pandas.Series(sorted(map(str, HARBOUR.iterdir())))
    assert Index.build(paths, tmp_path / "i").info()["tokens"] == harbour.info()["tokens"]


def test_sentences_that_are_long_reused_or_broken(tmp_path):
    assert Index.build([["green", "tea"] * 100_000], tmp_path / "i").count("tea green") == 99_999

    def reused():
        sentence = []
        for word in ["green", "black"]:
            sentence[:] = [word, "tea"]
            yield sentence

    assert Index.build(reused(), tmp_path / "j").count(["green tea", "black tea"]) == [1, 1]
    assert Index.build([[("a\ud800", "X"), ("b", None)]], tmp_path / "k").count("a? b") == 1


def test_extract_goes_from_strings_to_a_list(harbour, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = list(Index.build(Texts([A, B]), "i").extract())
    assert expected[0].unit == "green tea"
    for texts in [[A, B], iter([A, B]), pandas.DataFrame(COLUMNS)]:
        assert list(mwu_index.extract(texts, temp_dir=tmp_path)) == expected
    assert mwu_index.extract(f"{A} {B}", keep_case=True).column("unit") == []
    mwu_index.extract(HARBOUR, top=5).save("top.tbx")
    assert (tmp_path / "top.tbx").read_bytes() == command(
        "extract", HARBOUR, "--top=5", "--output-format=tbx"
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["i", "top.tbx"]
    with pytest.raises(InputError, match="pathlib.Path"):
        mwu_index.extract(str(HARBOUR))


def test_an_annotator_gives_one_result_for_each_text():
    annotator = Annotator(["green tea"])
    joined = ["Green_tea is hot.", "We like green_tea."]
    assert [annotator[A], annotator(B)] == annotator[Texts([A, B])] == list(annotator[iter([A, B])]) == joined
    assert annotator[numpy.array([A, B])] == annotator[{1: A, 2: B}.values()] == joined
    assert annotator[{"a": A}] == {"a": joined[0]}
    assert annotator[Texts(ROWS)] == [joined[0], "", joined[1]]
    series = annotator[pandas.Series([A, None, B], index=[5, 3, 1], name="body")]
    pandas.testing.assert_series_equal(
        series, pandas.Series([joined[0], None, joined[1]], [5, 3, 1], name="body")
    )
    assert annotator[polars.Series([A, None])].to_list() == [joined[0], None]
    assert annotator[pandas.Series([["green", "tea"]])].tolist() == [["green_tea"]]
    with pytest.warns(UserWarning, match="Texts"):
        assert annotator[[A, B]] == [A, B]
    with pytest.raises(InputError, match="words alone"):
        annotator[FLAT]
    with pytest.raises(TypeError, match="without tags"):
        list(annotator[[FLAT]])
    with pytest.raises(TypeError, match="one column"):
        annotator[pandas.DataFrame(COLUMNS)]


@pytest.mark.parametrize(
    "text",
    ["  Ça, GREEN\ntea;\tgreen  tea. Green.\n\nTea (cafe\u0301 noir)", "我喜欢人工智能。人工智能化", ""],
)
def test_raw_text_comes_out_as_the_command_writes_it(text, tmp_path):
    units = ["green tea", "café noir", "喜欢 人工智能"]
    annotator = pickle.loads(pickle.dumps(Annotator(units)))
    (file := tmp_path / "in.txt").write_bytes(text.encode())
    if text:
        written = mwu_index.annotate(file, tmp_path / "out.txt", units=units, format="text").read_bytes()
        assert annotator[text] == written.decode() != text
    spans = [text[match.start : match.end] for match in annotator.find(text)]
    assert (
        spans
        == {" ": ["GREEN\ntea", "green  tea", "cafe\u0301 noir"], "我": ["喜欢人工智能"], "": []}[text[:1]]
    )


def test_tokens_outside_units_are_not_copied():
    sentence = ["".join("hot"), "green", "tea"]
    assert Annotator(["green tea"])[sentence][0] is sentence[0]
    assert Annotator(["green tea"]).find(Doc(Vocab(), sentence)) == [(1, 3, "green tea", 1)]
