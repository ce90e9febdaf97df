"""Time the Python package beside what a user would do instead, by processor time, in one run.

    pip install . pandas pyarrow -r tools/requirements-peers.txt
    python tools/python_speed.py CORPUS --tagged TAGGED --runs 3

CORPUS is a file with a sentence a line, and TAGGED a file or a folder of them with word/TAG. Both are loaded
into lists first, which is not timed. The two sides of a comparison run in turns, and medians are compared.
gensim learns its bigrams untimed, and the annotator applies the same ones, with keep_case as gensim does.
"""

import argparse
import statistics
import tempfile
import time
from collections import deque
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import pandas
from gensim.models.phrases import Phrases

from mwu_index import Annotator, Index

# A mark that corpora do not hold, so that gensim's units can be split again.
JOINER = "‿"


def compare(name: str, ours: Callable[[], object], other: Callable[[], object], runs: int) -> None:
    def seconds(work: Callable[[], object]) -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    turns = [(seconds(ours), seconds(other)) for _ in range(runs)]
    first, second = map(statistics.median, zip(*turns, strict=True))
    print(f"| {name} | {first:.3f} | {second:.3f} | {first / second:.2f} |", flush=True)


def read(path: Path, most: int) -> list[list[str]]:
    lines: list[list[str]] = []
    for name in sorted(path.iterdir()) if path.is_dir() else [path]:
        with name.open(encoding="utf-8") as file:
            lines += islice(filter(None, map(str.split, file)), most - len(lines))
    return lines


def compare_builds(lines: list[list[str]], format: str, folder: Path, runs: int) -> Index:
    file, path = folder / f"{format}.txt", folder / f"{format}.mwu"
    file.write_text("".join(" ".join(line) + "\n" for line in lines), encoding="utf-8")
    sentences = (
        lines if format == "tokens" else [[tuple(item.rsplit("/", 1)) for item in line] for line in lines]
    )
    compare(
        f"Build from {sum(map(len, lines)):,} {'words' if format == 'tokens' else 'tuples'}, or from a file",
        lambda: Index.build(sentences, path, force=True),
        lambda: Index.build(file, path, force=True, format="tokens" if format == "tokens" else "tagged"),
        runs,
    )
    return Index.open(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tagged", type=Path, required=True)
    parser.add_argument("--sentences", type=int, default=60_000, help="the most that are read of each corpus")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    sentences = read(args.corpus, args.sentences)
    tagged = [line for line in read(args.tagged, args.sentences) if all("/" in item for item in line)]
    print("| Work | Seconds | The other way | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        units = compare_builds(sentences, "tokens", folder, args.runs).extract()
        compare_builds(tagged, "tagged", folder, args.runs)

        def through_a_file() -> None:
            units.save(folder / "units.tsv")
            pandas.read_csv(folder / "units.tsv", sep="\t", quoting=3, keep_default_na=False, na_values=[""])

        compare(
            f"`to_pandas` of {len(units):,} rows, or `save` and `read_csv`",
            units.to_pandas,
            through_a_file,
            args.runs,
        )
    phrases = Phrases(sentences, delimiter=JOINER).freeze()
    best_first = sorted(phrases.phrasegrams, key=lambda unit: -phrases.phrasegrams[unit])
    lines = [unit.replace("\\", "\\\\").replace("_", "\\_").replace(JOINER, " ") for unit in best_first]
    annotator = Annotator(lines, joiner=JOINER, keep_case=True)
    compare(
        f"`Annotator` of {len(annotator):,} units on those words, or gensim's frozen `Phrases`",
        lambda: deque((annotator[sentence] for sentence in sentences), 0),
        lambda: deque((phrases[sentence] for sentence in sentences), 0),
        args.runs,
    )


if __name__ == "__main__":
    main()
