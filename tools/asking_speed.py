"""Time `ngrams` beside DuckDB, queries from Python, and `--where` beside the whole corpus, in one run.

    pip install . duckdb pyarrow
    python tools/asking_speed.py ENGLISH

ENGLISH is the folder with english.tok and raw/. DuckDB gets the corpus as a table of ids, and writes the same
rows in the same order. Queries are cut from the text at random places, around a word that is not among the
commonest hundred. Times are processor time, and for commands the least of three runs.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa

from measure import measure
from mwu_index import Index

LONGEST = 7
PARAGRAPHS_IN_DOCUMENT = 50


def seconds(binary: Path, *arguments: str | Path) -> float:
    return min(measure([binary, *arguments, "--quiet"]).processor_seconds for _ in range(3))


def duckdb_seconds(corpus: Path, output: Path) -> float:
    """Id 0 ends a run of words. The corpus is one document, so DuckDB has no documents to count."""
    tokens = corpus.read_text().replace("\n", " . ").split()
    words = sorted(word for word in set(tokens) if any(map(str.isalnum, word)))
    numbers = {word: number for number, word in enumerate(words, 1)}
    ids = pa.array([numbers.get(token, 0) for token in tokens] + [0] * LONGEST, pa.int32())
    database = duckdb.connect()
    database.register("given", pa.table({f"w{at}": ids.slice(at, len(tokens)) for at in range(LONGEST)}))
    database.execute("CREATE TABLE windows AS FROM given")

    def repeated(length: int) -> str:
        names = [f"w{at}" for at in range(length)]
        where = " AND ".join(f"{name} > 0" for name in names)
        unit = " || ' ' || ".join(f"t{at}.word" for at in range(length))
        joins = " ".join(f"JOIN words t{at} ON t{at}.id = w{at}" for at in range(length))
        counted = f"SELECT {', '.join(names)}, count(*) freq FROM windows WHERE {where} GROUP BY ALL"
        return f"SELECT {unit} unit, freq, 1 documents FROM ({counted} HAVING freq > 1) {joins}"

    database.register("words", pa.table({"id": list(numbers.values()), "word": words}))
    rows = " UNION ALL ".join(map(repeated, range(2, LONGEST + 1)))
    start = time.process_time()
    database.execute(f"COPY ({rows} ORDER BY freq DESC, unit) TO '{output}' (DELIMITER '\t', QUOTE '')")
    return time.process_time() - start


def time_ngrams(args: argparse.Namespace, work: Path) -> None:
    corpus, index, ours, theirs = args.english / "english.tok", work / "tok", work / "a.tsv", work / "b.tsv"
    Index.build(corpus, index, format="tokens")
    command: list[str | Path] = ["ngrams", index, "--max-length", str(LONGEST), "-o", ours]
    print(f"| `ngrams` of 2 to {LONGEST} words | {seconds(args.binary, *command):.2f} s |")
    small = measure([args.binary, *command, "--memory", "128M", "--quiet"])
    print(f"| The same at `128M` | {small.processor_seconds:.2f} s, {small.peak_mib:.0f} MiB |")
    print(f"| DuckDB {duckdb.__version__} | {duckdb_seconds(corpus, theirs):.2f} s |")
    rows = [sum(1 for _ in path.open("rb")) - 1 for path in (ours, theirs)]
    print(f"| Rows, ours and DuckDB's | {rows[0]:,} and {rows[1]:,} |", flush=True)


def documents(raw: Path) -> Iterator[str]:
    """Runs of paragraphs, of which every tenth has the same field `part`."""
    lines = [line for path in sorted(raw.iterdir()) for line in path.read_text().splitlines()]
    for number, start in enumerate(range(0, len(lines), PARAGRAPHS_IN_DOCUMENT)):
        text = "\n\n".join(lines[start : start + PARAGRAPHS_IN_DOCUMENT])
        yield json.dumps({"text": text, "part": number % 10}) + "\n"


def time_queries(index: Index) -> None:
    common = {row.unit for row in index.ngrams(max_length=1, top=100)}
    lines = index.concordance("_ _ _", sample=3000, width=0).column("node")
    cuts = [words for line in lines if all(map(str.isalpha, words := line.lower().split()))]
    cuts = [words for words in cuts if words[1] not in common]
    random.Random(0).shuffle(cuts)
    for shape in (
        "{before:.3}* {word}",
        "{word} *{ending}",
        "{{{before}}} {word}",
        "{{{word}}} _{{0,3}} {after}",
        "/ADJ{{0,2}} {word} {after}|of",
        '[lemma="{before}"] []{{0,3}} [word="{word}"] [word="{after:.2}.*" & tag!="VERB"]',
    ):
        times = []
        for before, word, after in cuts[:500] * 2:
            query = shape.format(before=before, word=word, after=after, ending=after[-3:])
            start = time.process_time()
            index.count(query)
            times.append(1000 * (time.process_time() - start))
        warm = times[len(times) // 2 :]
        worst = statistics.quantiles(warm, n=100)[-1]
        example = shape.format(before="take", word="good", after="care", ending="are").replace("|", "\\|")
        print(f"| `{example}` | median {statistics.median(warm):.2f} ms, 99th percentile {worst:.2f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("english", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/mwu-index"))
    args = parser.parse_args()
    print("| Work | Cost |\n|---|--:|")
    with tempfile.TemporaryDirectory(dir="target") as folder:
        work = Path(folder)
        time_ngrams(args, work)
        (work / "raw.jsonl").write_text("".join(documents(args.english / "raw")))
        time_queries(index := Index.build(work / "raw.jsonl", work / "raw"))
        for name, *rest in (["extract"], ["ngrams"], ["collocates", "of"], ["concordance", "of"]):
            whole, part = (
                seconds(args.binary, name, index.path, *rest, *w) for w in ([], ["--where", "part=3"])
            )
            print(
                f"| `{' '.join([name, *rest])}`, whole and a tenth | {whole:.2f} s and {part:.2f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()
