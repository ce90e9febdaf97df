"""Check that --memory holds for every command on corpora built to break it, and print a table of peaks.

    python3 tools/budget.py ../shared/corpora/brown [--memory 64M] [--cases repeated,one-word] [--small]

The script fails if a command exceeds the budget or gives a wrong count, or if the program has a command that
is not run here. The corpora take up to 1 GB each, or 15 MB with --small, and are removed afterwards.
At full size it takes about an hour.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from measure import measure

MILLION = 1_000_000


class Case(NamedTuple):
    title: str
    format: str
    text: Callable[[Path, int], Iterator[str]]
    """Takes the folder of Brown and a number of pieces."""
    pieces: int
    small_pieces: int
    query: str
    freq: Callable[[int], int]


def repeated(brown: Path, pieces: int) -> Iterator[str]:
    for _ in range(pieces):
        yield from (path.read_text() for path in sorted(brown.iterdir()))


def one_word(_: Path, pieces: int) -> Iterator[str]:
    return ("a " * MILLION for _ in range(pieces))


def distinct(_: Path, pieces: int) -> Iterator[str]:
    for million in range(pieces):
        yield "blue moon\n"
        yield " ".join(f"w{million * MILLION + number:x}" for number in range(MILLION)) + "\n"


def one_line(_: Path, pieces: int) -> Iterator[str]:
    """Pieces of 1 MB, each with the query once, drawn from 100,000 words by Zipf's law."""
    generator = random.Random(1)
    words = [f"word{number}" for number in range(100_000)]
    stock = generator.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=MILLION)
    for _piece in range(pieces):
        yield " ".join(generator.choices(stock, k=150_000))[: MILLION - 11] + " blue moon "


def long_tokens(_: Path, pieces: int) -> Iterator[str]:
    words = [f"{number:02}" * 15_000 for number in range(10)]
    return (" ".join([*words[:5], "blue moon", *words[5:], ".\n"]) for _ in range(pieces))


def raw(_: Path, pieces: int) -> Iterator[str]:
    """Prose to be tagged, with more word types than a tagger can keep."""
    for piece in range(pieces):
        yield "They saw a blue moon.\n\n"
        for number in range(piece * 100_000, (piece + 1) * 100_000):
            yield f"The {number:x}ers of the town were {number:x}ing with their friends when it was over.\n"


CASES = {
    "repeated": Case("Brown, 20 times", "tagged", repeated, 20, 1, "either _ or", lambda n: 65 * n),
    "one-word": Case("50M copies of one word", "tokens", one_word, 50, 2, "a _ a", lambda n: n * MILLION - 2),
    "distinct": Case("20M distinct words", "tokens", distinct, 20, 1, "blue moon", lambda n: n),
    "one-line": Case("1 GB without a line break", "tokens", one_line, 1000, 10, "blue moon", lambda n: n),
    "raw": Case("Raw text, 8M distinct words", "text", raw, 40, 2, "blue moon", lambda n: n),
    "long-tokens": Case("Tokens of 30 KB", "tokens", long_tokens, 200, 50, "blue moon", lambda n: n),
}


def commands(case: Case, args: argparse.Namespace, folder: Path) -> dict[str, list[str]]:
    """The arguments for each row of the table, in the order in which they run."""
    names = ("corpus", "index", "units.tsv", "count.tsv", "gold.txt", "more.txt")
    corpus, index, units, count, gold, more = (str(folder / name) for name in names)
    Path(gold).write_text(f"{case.query}\n")
    Path(more).write_text("green/jj tea/nn\n" if case.format == "tagged" else "green tea\n")
    treebank = folder / "treebank.conllu"
    row = "1\tw{0}s\tw{0}\tNOUN\t_\t_\t_\t_\t_\t_\n\n"
    treebank.write_text("".join(map(row.format, range(2000))))
    read, sort = ["--format", case.format], ["--sort", "left"]
    english = ["--language", "en"]
    # Each row is looked up in every shard of a reference. For millions of rows, that takes hours at 64M.
    few = [] if args.small else ["--min-freq", "1000"]
    read += english if case.format == "text" else []
    return {
        "build": ["build", corpus, *read, "-o", index],
        **{
            f"extract --method {method}": ["extract", index, "--method", method, "-o", units]
            for method in args.methods.split(",")
        },
        "extract --reference": ["extract", index, "--reference", index, *few],
        "extract --lexicon": ["extract", index, "--lexicon", gold, "-o", units],
        **({"sweep": ["sweep", index]} if case.format != "tokens" else {}),
        "extract --where": ["extract", index, "--where", "document=corpus", "--top", "10"],
        "ngrams": ["ngrams", index, "--min-length", "1", "--max-length", "3"],
        "ngrams --gaps --reference-where": [
            *["ngrams", index, "--gaps", "--max-length", "3", *few],
            *["--reference-where", "document=corpus"],
        ],
        "count with wildcards, --by": ["count", index, "*e* _{0,3} b*|a", "--by", "document"],
        "count": ["count", index, case.query, "-o", count],
        "concordance": ["concordance", index, case.query],
        "concordance --sort": ["concordance", index, "_", *sort, "--sample", "200000"],
        "concordance --sort --top": ["concordance", index, "_", *sort, "--top", "40"],
        "concordance --width": ["concordance", index, "_", *sort, "--width", "200", "--sample", "10"],
        "collocates": ["collocates", index, "_", "--window", "1"],
        "collocates --where": ["collocates", index, case.query, "--where", "document=corpus"],
        "explain": ["explain", index, case.query],
        "report": ["report", index, "--top", "100", "--examples", "100", "-o", "-"],
        "annotate": ["annotate", corpus, *read, "--units", units, "--top", "1000"],
        **(
            {"annotate --lemmas": ["annotate", corpus, *read, "--units", gold, "--lemmas"]}
            if case.format != "tokens"
            else {}
        ),
        "tag": ["tag", corpus, "--format", case.format, *english],
        "train": ["train", str(treebank), *english, "-o", str(folder / "model")],
        "evaluate": ["evaluate", units, "--gold", gold, "--index", index],
        "info": ["info", index, "--documents"],
        "build --append": ["build", more, *read, "-o", index, "--append"],
        "verify": ["verify", index],
        "completions": ["completions", "bash"],
    }


def run_case(case: Case, args: argparse.Namespace, folder: Path, problems: list[str]) -> dict[str, float]:
    """The peak of each command, in MiB."""
    pieces, peaks = case.small_pieces if args.small else case.pieces, {}
    with open(folder / "corpus", "w") as file:
        file.writelines(case.text(args.brown, pieces))
    for name, command in commands(case, args, folder).items():
        run = measure([args.binary, *command, "--memory", f"{args.mib}M", "--quiet"])
        print(f"{case.title}: {name}: {run.peak_mib:.0f} MiB, {run.seconds:.1f} s", file=sys.stderr)
        peaks[name] = run.peak_mib
        if run.peak_mib > args.mib:
            problems.append(f"{case.title}: {name} took {run.peak_mib:.0f} MiB")
    freq = int((folder / "count.tsv").read_text().split()[-1])
    if freq != case.freq(pieces):
        problems.append(f"{case.title}: {case.query}: expected {case.freq(pieces)}, found {freq}")
    return peaks


def all_commands(binary: str) -> set[str]:
    listed = subprocess.check_output([binary, "--help"], text=True).split("Commands:\n")[1].split("\n\n")[0]
    return set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - {"help"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("brown", type=Path, help="the folder of the Brown corpus")
    parser.add_argument("--memory", dest="mib", type=lambda size: int(size.removesuffix("M")), default=64)
    parser.add_argument("--cases", default=",".join(CASES))
    parser.add_argument("--small", action="store_true", help="use corpora that take seconds")
    parser.add_argument("--methods", default="ranked,helas,affinity")
    parser.add_argument("--binary", default="target/release/mwu-index")
    parser.add_argument("--work-dir", default="target")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.work_dir) as folder:
        rows = commands(CASES["repeated"], args, Path(folder))
    unknown = all_commands(args.binary) - {command[0] for command in rows.values()}
    problems, peaks = [f"{command} is not run" for command in sorted(unknown)], {}
    for name in args.cases.split(","):
        with tempfile.TemporaryDirectory(dir=args.work_dir) as folder:
            title = name if args.small else CASES[name].title
            peaks[title] = run_case(CASES[name]._replace(title=title), args, Path(folder), problems)
    print("| Command |", " | ".join(peaks), "|\n|---|" + "--:|" * len(peaks))
    for row in rows:
        print(f"| `{row}` |", *(f"{case[row]:.0f} |" if row in case else "|" for case in peaks.values()))
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
