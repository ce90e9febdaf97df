"""Ngrams, subcorpora and the query language."""

import pytest

import mwu_index
from mwu_index import Index

ROWS = [
    {"text": "She gave up green tea. They like green tea.", "genre": "news", "year": 1999},
    {"text": "He gives it up. We like green tea.", "genre": "blog", "year": 2005},
    {"text": "We like black coffee. They like black coffee.", "genre": "law", "year": 2010},
]


@pytest.fixture
def index(tmp_path):
    return Index.build(ROWS, tmp_path / "rows.mwu", language="en")


def test_ngrams_come_from_an_index_or_from_texts(index):
    rows = [tuple(row) for row in index.ngrams(max_length=2, top=2)]
    assert rows == [("green tea", 3, 2), ("black coffee", 2, 1)]
    assert [tuple(row) for row in mwu_index.ngrams(ROWS, max_length=2, top=2)] == rows
    key = {"max_length": 1, "where": "genre=law", "reference_where": {"genre": ["news", "blog"]}}
    assert index.ngrams(**key).column("unit")[:2] == ["black", "coffee"]
    assert mwu_index.ngrams(ROWS, **key).to_dict() == index.ngrams(**key).to_dict()


def test_conditions_are_strings_lists_or_dictionaries(index):
    for where in ("genre=blog", ["year>2000", "genre!=law"], {"genre": "blog", "year": 2005}):
        assert index.count(["green tea", "{give} _{0,2} up"], where=where) == [1, 1]
        assert len(index.concordance("green tea", where=where)) == 1
    assert index.count("green tea") == 3
    assert "green tea" not in index.extract(where="year>2000").column("unit")
    assert index.collocates("tea", word_class=["ADJ"], where="genre=news").column("collocate") == ["green"]
    with pytest.raises(mwu_index.InputError, match='`where`, there are "blog", "law", "news"'):
        index.count("tea", where="genre=poems")
    with pytest.raises(mwu_index.UsageError, match="genre=news"):
        index.ngrams(where="genre")
    with pytest.raises(mwu_index.UsageError, match="character 7"):
        index.count("tea _{2,1}")


def test_a_count_by_a_field_is_a_table(index):
    table = index.count("green tea", by="year", where="year<2010")
    assert table.columns == ("query", "year", "freq", "per_million")
    assert [(row.year, row.freq) for row in table] == [("1999", 2), ("2005", 1)]
    assert table[1].per_million == 125_000
