"""Each method against its command."""

import pickle
import re
import shutil
import subprocess
from types import GeneratorType

import numpy
import pandas
import pyarrow
import pytest
from conftest import COMMAND, HARBOUR, ROOT, command
from spacy.tokens import Doc
from spacy.vocab import Vocab

import mwu_index
from mwu_index import Annotator, Index, options


def saved(table, tmp_path, name="rows.tsv"):
    table.save(tmp_path / name)
    return (tmp_path / name).read_bytes()


def test_the_main_job_on_brown(brown, tmp_path):
    rows = Index.build([brown], tmp_path / "i").extract(method="helas")
    assert len(rows) == 59_496
    # Many pages, in any order.
    listed = list(rows)
    assert [rows[40_000], rows[-1], *rows[2_000:9_000]] == [listed[40_000], listed[-1], *listed[2_000:9_000]]
    assert saved(rows, tmp_path) == command("extract", brown, "--method", "helas")


def test_methods_give_the_bytes_of_their_commands(harbour, tmp_path):
    for table, arguments in [
        (harbour.extract(gaps=True, kind=["name", "frame"]), ["extract", "--gaps", "--kind=name,frame"]),
        (
            harbour.extract(method="helas", alpha=0, top=9),
            ["extract", "--method=helas", "--alpha=0", "--top=9"],
        ),
        (harbour.concordance("either _ or", sort="right"), ["concordance", "either _ or", "--sort=right"]),
        (harbour.collocates("council", window=2), ["collocates", "council", "--window=2"]),
        (harbour.explain("wind farm"), ["explain", "wind farm"]),
        (harbour.sweep(alphas=[0, 0.5]), ["sweep", "--alphas=0,0.5"]),
        (harbour.tags(), ["info", "--tags"]),
        (harbour.documents(), ["info", "--documents"]),
    ]:
        assert len(table) > 0
        assert saved(table, tmp_path) == command(arguments[0], harbour.path, *arguments[1:])
    for name in ["csv", "jsonl", "tbx"]:
        assert saved(harbour.extract(), tmp_path, f"a.{name}") == command(
            "extract", HARBOUR, "--output-format", name
        )
    assert harbour.report(tmp_path / "r.html", top=5).read_bytes() == command(
        "report", harbour.path, "--top=5", "-o-"
    )
    assert (harbour.count("wind farm"), harbour.count(q for q in ["wind farm", "--no such"])) == (5, [5, 0])
    assert len(harbour.concordance("--no such")) == 0
    assert harbour.info()["tokens"] == 6728 and harbour.info()["lemmas"] is False


@pytest.mark.parametrize(
    "name",
    ["Build", "Extract", "Report", "Sweep", "Concordance", "Collocates", "Explain", "Evaluate", "Annotate"],
)
def test_the_keywords_are_the_flags(name):
    flags = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", command(name.lower(), "-h").decode(), re.MULTILINE))
    keywords = {keyword.replace("_", "-") for keyword in getattr(options, name).__annotations__} - {
        "progress"
    }
    of_input = {keyword.replace("_", "-") for keyword in options.Build.__annotations__}
    assert keywords <= flags
    assert flags - keywords <= {
        "force",
        "help",
        "quiet",
        "output",
        "output-format",
        "term-language",
        "gold",
        "units",
    } | (of_input if name in ("Extract", "Report", "Sweep", "Annotate") else set())


def test_rows_convert_and_show(harbour):
    table = harbour.extract()
    row = table[0]
    assert (row.unit, row["freq"], row[2]) == (table.column("unit")[0], harbour.count(row.unit), row.freq)
    assert dict(pickle.loads(pickle.dumps(row))) == dict(zip(table.columns, row, strict=True))
    frame, arrow = table.to_pandas(), table.to_arrow()
    assert list(frame.columns) == arrow.column_names == list(table.columns)
    assert (frame["freq"].dtype, str(arrow["score"].type), arrow.num_rows) == ("int64", "double", len(table))
    assert row.unit in repr(table) and table._repr_html_().count("<tr>") == 21
    assert list(harbour.extract(min_freq=10**6).to_pandas().columns) == list(table.columns)
    with pytest.raises(IndexError):
        table[len(table)]


def test_corpus_text_stays_text_in_a_notebook(tmp_path):
    table = Index.build([["<img/onerror=x>", "\x1b[31mred"]] * 2, tmp_path / "i").extract()
    assert "&lt;img/onerror=x&gt; \\x1b[31mred" in table._repr_html_()
    assert "\x1b" not in repr(table)


def test_lists_can_be_files_tables_frames_or_strings(harbour, tmp_path):
    top = harbour.extract(top=3)
    top.save(tmp_path / "top.csv")
    for units in [tmp_path / "top.csv", top, top[:3], top.to_pandas(), [row.unit.split() for row in top]]:
        assert set(harbour.extract(lexicon=units, only="accepted").column("unit")) == set(top.column("unit"))
        assert len(Annotator(units)) == 3
    decided = harbour.extract(lexicon={"wind farm": "accept", "car park": False}, only="accepted")
    assert decided.column("unit") == ["wind farm"]
    scores = harbour.evaluate(top, [top[0].unit, "wind farm", "absent unit"], at=[2])
    assert (scores[0].precision, scores[0].recall) == (0.5, 0.5)
    assert mwu_index.evaluate(top, ["absent unit", top[0].unit], at=1)[0].recall == 0.5
    (tmp_path / "a.txt").write_text("The Wind Farm, at last.\n")
    assert "The Wind_Farm," in harbour.annotate(tmp_path / "a.txt", tmp_path / "b.txt").read_text()


def test_an_annotator_joins_tokens_and_survives_pickling():
    annotator = pickle.loads(
        pickle.dumps(Annotator(["new york", "new york city", "either _ or"], joiner="+"))
    )
    sentence = ["Either", "New", "or", "New", "York", "City"]
    assert annotator[sentence] == annotator(tuple(sentence)) == ["Either+New+or", "New+York+City"]
    assert annotator.find(sentence) == [(0, 3, "either _ or", 3), (3, 6, "new york city", 2)]
    corpus = annotator[[sentence[3:5], []]]
    assert list(corpus) == list(corpus) == [["New+York"], []]
    assert isinstance(annotator[iter([sentence])], GeneratorType)
    assert annotator[Doc(Vocab(), sentence[3:5])] == annotator[numpy.array(sentence[3:5])] == ["New+York"]
    assert annotator["In New York."] == "In New+York."


def test_errors_have_types(harbour, tmp_path):
    with pytest.raises(mwu_index.UsageError, match="0 to 1"):
        harbour.extract(method="helas", alpha=2)
    with pytest.raises(mwu_index.UsageError, match="possible values: ranked"):
        harbour.extract(method="best")
    with pytest.raises(TypeError, match="'minfreq'.*min_freq"):
        harbour.extract(minfreq=3)
    with pytest.raises(mwu_index.InputError, match="absent.txt"):
        Index.build(tmp_path / "absent.txt", tmp_path / "i")
    with pytest.raises(FileNotFoundError, match="absent.mwu"):
        Index.open(tmp_path / "absent.mwu")
    words = next(shutil.copytree(harbour, tmp_path / "copy").glob("*/0*.words"))
    words.write_bytes(b"?" + words.read_bytes()[1:])
    with pytest.raises(mwu_index.DamagedIndexError, match=words.name):
        Index.open(tmp_path / "copy").verify()
    assert subprocess.run([COMMAND, "extract"], capture_output=True).returncode == 2


def test_messages_spell_options_as_keywords(harbour):
    with pytest.raises(mwu_index.Error, match="force=True"):
        Index.build(HARBOUR, harbour.path)
    with pytest.raises(mwu_index.UsageError, match='`alpha`.*method="helas"'):
        harbour.extract(alpha=0.5)
    with pytest.raises(mwu_index.UsageError, match="min_freq=-1"):
        harbour.extract(min_freq=-1)
    assert "gaps=True, and Index.tags()" in harbour.extract(min_length=9, pattern="NOUN").notes[-1]


def test_the_engine_takes_every_keyword(harbour, tmp_path):
    def unset(kind):
        return dict.fromkeys(kind.__annotations__)

    index = Index.build(HARBOUR, tmp_path / "i", **unset(options.Build))
    assert list(mwu_index.extract(HARBOUR, **unset(options.ExtractFromTexts))) == list(index.extract())
    assert list(index.sweep(**unset(options.Sweep))) == list(index.sweep())
    for name in ["concordance", "collocates", "explain"]:
        method = getattr(index, name)
        assert list(method("wind farm", **unset(getattr(options, name.title())))) == list(method("wind farm"))
    assert index.report(tmp_path / "r.html", **unset(options.Report)).exists()
    assert mwu_index.evaluate(["a b"], ["a b"], **unset(options.Evaluate))[0].recall == 1
    assert mwu_index.annotate(HARBOUR, tmp_path / "a.txt", units=["a b"], **unset(options.Annotate)).exists()


def test_saving_spares_what_was_read_and_reviewed(harbour, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (review := tmp_path / "review.tsv").write_text(decided := "unit\tdecision\nwind farm\tyes\n")
    tables = [harbour.extract(lexicon="review.tsv"), mwu_index.evaluate(["a b"], "review.tsv")]
    monkeypatch.chdir(ROOT)
    for table in tables:
        with pytest.raises(mwu_index.UsageError, match="replace this input"):
            table.save(review, force=True)
    with pytest.raises(mwu_index.UsageError, match="force=True"):
        harbour.tags().save(review)
    assert review.read_text() == decided
    harbour.tags().save(review, force=True)
    assert review.read_text().startswith("tag\tfreq")


def test_frames_hold_what_the_rows_do(harbour):
    for table in [
        harbour.extract(gaps=True),
        harbour.explain("in spite"),
        harbour.sweep(),
        harbour.evaluate(["a b"], ["wind farm"]),
    ]:
        columns = {name: [row[name] for row in table] for name in table.columns}
        pandas.testing.assert_frame_equal(table.to_pandas(), pandas.DataFrame(columns))
        assert table.to_arrow().equals(pyarrow.table(columns))


def test_an_open_index_outlives_a_rebuild(tmp_path):
    old = Index.build([["green", "tea"]] * 2, tmp_path / "i")
    new = Index.build([["black", "coffee"]] * 2, tmp_path / "i", force=True)
    assert [index.extract().column("unit") for index in (old, new)] == [["green tea"], ["black coffee"]]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_of_the_docs_runs(page, tmp_path, monkeypatch):
    (tmp_path / "fixtures").symlink_to(ROOT / "fixtures")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)), names)
    assert names["index"].count("wind farm") == 5


def test_a_pickled_index_keeps_its_resources(harbour, tmp_path):
    opened = Index.open(harbour, temp_dir=tmp_path / "missing", progress=lambda *_: None)
    restored = pickle.loads(pickle.dumps(opened))
    assert restored.count("wind farm") == harbour.count("wind farm") > 0
    with pytest.raises(FileNotFoundError, match="missing"):
        restored.extract()


def test_train_gives_the_bytes_of_its_command(tmp_path):
    treebank = ROOT / "fixtures" / "farm.conllu"
    model = mwu_index.train(treebank, tmp_path / "farm.model", language="en")
    assert model.read_bytes() == command("train", treebank, "--language", "en", "-o", "-")
    with pytest.raises(mwu_index.InputError, match="10 columns"):
        mwu_index.train([ROOT / "pyproject.toml"], tmp_path / "other.model", language="en")


def test_variants_are_found_as_extract_counts_them(tmp_path):
    story = tmp_path / "story.txt"
    story.write_text("She gave up at last. They give up too soon. He gave the old house up.")
    index = Index.build(story, tmp_path / "story.mwu", language="en")
    assert index.count("give up") == 1
    assert index.count(["give up", "gave up"], variants=True) == [3, 3]
    assert index.concordance("give up", variants=True)[2].parts == "gave … up"
    assert "between" in index.collocates("give up", variants=True).columns
