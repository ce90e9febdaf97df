"""Two executors in processes of their own, on loopback, against one machine."""

import os
import re
import sys
from pathlib import Path

import pytest
from conftest import HARBOUR, ROOT, command, harbour_sentences

from mwu_index import Index, InputError, Texts, UsageError
from mwu_index.spark import Cluster, run_tasks

sys.path.append(str(ROOT / "tools"))
from local_spark import faulty, session  # noqa: E402

METHODS = ["ranked", "helas", "affinity"]


@pytest.fixture(scope="module")
def spark():
    with session() as started:
        yield started


def listed(index, folder, **options):
    index.extract(**options).save(folder / "units.tsv")
    return (folder / "units.tsv").read_bytes()


def test_all_methods_equal_one_machine_on_brown_in_spite_of_faults(spark, brown, tmp_path):
    (marks := tmp_path / "marks").mkdir()
    cluster = Cluster(spark, faulty(run_tasks, marks, kill_in={"Indexing", "Counting ngrams"}))
    index = Index.build([brown], tmp_path / "i", spark=cluster, memory="256M")
    for method in METHODS:
        assert listed(index, tmp_path, method=method) == command("extract", brown, "--method", method), method
    index.verify()
    faults = [mark.name.partition("-")[0] for mark in marks.iterdir()]
    assert (
        faults.count("kill") == 2
        and faults.count("fail") >= 3
        and faults.count("twice") >= len(cluster.stages)
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["i", "marks", "units.tsv"]
    assert not list((tmp_path / "i").rglob(".*"))


def test_ngrams_and_subcorpora_equal_one_machine(spark, harbour):
    there, part = Index.open(harbour, spark=spark), "document=03-wind-farm|04-winter-storm|11-wildlife"
    for method, options in [
        ("ngrams", {}),
        ("ngrams", {"reference_where": part}),
        ("extract", {"where": part}),
    ]:
        rows = list(getattr(harbour, method)(**options))
        assert len(rows) > 10 and list(getattr(there, method)(**options)) == rows, options


def test_raw_text_is_tagged_as_on_one_machine(spark, tmp_path):
    texts = [" ".join(word for word, _ in pairs) for pairs in harbour_sentences()]
    frame = spark.createDataFrame([(text,) for text in texts], "text string")
    there, here = Index.build(frame, tmp_path / "there"), Index.build(Texts(texts), tmp_path / "here")
    assert there.info()["language"] == "en" and list(there.tags()) == list(here.tags()) != []
    assert there.count("be", lemmas=True) == here.count("be", lemmas=True) > here.count("be")


def test_a_dataframe_column_is_a_corpus(spark, harbour, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = [
        (number // 100, [list(pair) for pair in pairs]) for number, pairs in enumerate(harbour_sentences())
    ]
    frame = spark.createDataFrame([*pairs, (9, None)], "id int, tokens array<array<string>>")
    index = Index.build(frame, "pairs", column="tokens", id_column="id")
    assert listed(Index.open("pairs"), tmp_path, method="helas") == listed(harbour, tmp_path, method="helas")
    assert set(index.documents().column("document")) == set("01234")

    texts = spark.createDataFrame(
        [("Green tea. Cups break.",), (None,), ("Green tea!",)], "`page.body` string"
    )
    assert Index.build(texts, "texts").count(["green tea", "tea cups"]) == [2, 0]
    assert Index.build(texts, "lines", format="tokens").count("tea. cups") == 1
    with pytest.raises(UsageError, match="no column 'text'"):
        Index.build(frame, "none")
    with pytest.raises(InputError, match="partition 1: sentence 1 holds 1"):
        Index.build(spark.createDataFrame([([1],)], "tokens array<int>"), "none")
    assert sorted(os.listdir()) == ["lines", "pairs", "texts", "units.tsv"]


def test_spark_connect_is_refused(tmp_path):
    # The real class cannot be imported without gRPC.
    remote = type("SparkSession", (), {"__module__": "pyspark.sql.connect.session"})()
    with pytest.raises(UsageError, match="Spark Connect.*classic session"):
        Index.build(HARBOUR, tmp_path / "i", spark=remote)


def test_bad_input_gives_the_same_error_and_no_index(spark, tmp_path):
    rows = "1\ttea\t_\tNN\t_\t_\t_\t_\t_\t_\n\n" * 60_000
    (corpus := tmp_path / "c.conllu").write_text(f"{rows}2\tbroken\n{rows}3\tbroken\n")
    messages = []
    for where in (None, spark):
        with pytest.raises(InputError, match="c.conllu:120001: expected 10 columns") as raised:
            Index.build(corpus, tmp_path / "i", spark=where)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]
    with pytest.raises(InputError, match="shared file system"):
        Index.build([["green", "tea"]], tmp_path / "i", spark=spark)
    assert list(tmp_path.iterdir()) == [corpus]


def test_the_job_of_the_docs_runs(spark, tmp_path, monkeypatch):
    (job,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/cluster.md").read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["job.py", os.path.relpath(HARBOUR), "i", "units.tsv"])
    exec(job, {})
    assert Path("units.tsv").read_bytes() == command(
        "extract", HARBOUR, "--min-freq", "5", "--top", "1000000"
    )
