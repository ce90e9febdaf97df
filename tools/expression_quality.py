"""Print the tables of docs/evaluation.md on expressions and on terms.

pip install -r tools/requirements-peers.txt
python tools/expression_quality.py [--release mwu-index-0.1.0]
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parent.parent
DOMAINS = ("corruption", "wind")
# Noun phrases in each language's own order, over a letter for each tag.
PHRASES = {"en": "[AN]+N|[AN]*NP[AN]*N", "nl": "[AN]+N|[AN]*NP[AN]*N", "fr": "N[AN]+|NA*PNA*"}
LETTERS = {"ADJ": "A", "NOUN": "N", "PROPN": "N", "ADP": "P"}

# The ways in which each row is written, best first.
Rows = list[tuple[str, ...]]
# Words in lower case, with their tags.
Segment = list[tuple[str, str]]


def run(binary: Path, *arguments: str | Path) -> str:
    return subprocess.check_output([binary, *arguments, "--quiet"], encoding="utf-8")


def listed(binary: Path, *arguments: str | Path) -> Rows:
    header, *rows = (line.split("\t") for line in run(binary, "extract", *arguments).split("\n")[:-1])
    return [(row[0], row[header.index("spelling")]) for row in rows]


def plain(text: str) -> str:
    return re.sub(" ?['’] ?", "'", text.strip().lower())


def precision(rows: Rows, gold: set[str], depth: int) -> float:
    return sum(any(plain(text) in gold for text in row) for row in rows[:depth]) / depth


def segments(binary: Path, corpus: Path) -> Iterator[Segment]:
    """The runs of words between punctuation, as our tagger has them."""
    lines = (line.split("\t") for line in run(binary, "tag", corpus).split("\n"))
    for is_words, rows in groupby(lines, lambda row: len(row) > 3 and any(map(str.isalnum, row[1]))):
        if is_words:
            yield [(row[1].lower(), row[3]) for row in rows]


def c_value(text: list[Segment], language: str) -> Rows:
    """Frantzi, Ananiadou and Mima (2000), over phrases of 2 to 5 words."""
    counts = Counter[tuple[str, ...]]()
    for segment in text:
        letters = "".join(LETTERS.get(tag, "-") for _, tag in segment)
        for start in range(len(segment)):
            for end in range(start + 2, min(start + 5, len(segment)) + 1):
                if re.fullmatch(PHRASES[language], letters[start:end]):
                    counts[tuple(word for word, _ in segment[start:end])] += 1
    around: dict[tuple[str, ...], list[int]] = {}
    for phrase, count in counts.items():
        inner = {phrase[a:b] for a in range(len(phrase)) for b in range(a + 2, len(phrase) + 1)}
        for part in inner - {phrase}:
            around.setdefault(part, []).append(count)
    scores = {
        key: math.log2(len(key)) * (count - mean(around.get(key, [0]))) for key, count in counts.items()
    }
    return [(" ".join(phrase),) for phrase in sorted(scores, key=lambda key: (-scores[key], key))]


def gensim_lists(text: list[Segment]) -> Iterator[Rows]:
    """Phrases by NPMI, with a least count of 2, 3 and 5, with and without English connector words."""
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    words = [[word for word, _ in segment] for segment in text]
    for connectors in (frozenset[str](), ENGLISH_CONNECTOR_WORDS):
        phrases = Phrases(words, scoring="npmi", threshold=0.0, delimiter=" ", connector_words=connectors)
        for phrases.min_count in (2, 3, 5):
            scores = phrases.export_phrases()
            yield [
                (unit,) for unit in sorted(scores, key=lambda key: (-scores[key], -phrases.vocab[key], key))
            ]


def term_figures(args: argparse.Namespace, language: str, domain: str) -> list[float]:
    corpus = args.shared / f"corpora/terms/{language}-{domain}"
    gold = set(map(plain, (args.shared / f"gold/terms-{language}-{domain}.txt").read_text().splitlines()))
    text = list(segments(args.binary, corpus))
    lists = [listed(args.binary, corpus, "--terms"), c_value(text, language)]
    return [
        *(precision(rows, gold, depth) for depth in (200, 1000) for rows in lists),
        precision(listed(args.binary, corpus, "--terms", "--min-length", "1"), gold, len(gold)),
        *(precision(listed(binary, corpus), gold, 200) for binary in args.binaries),
        max(precision(rows, gold, 200) for rows in gensim_lists(text)),
    ]


def print_row(name: str, figures: list[float]) -> None:
    print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


def print_terms(args: argparse.Namespace) -> None:
    names = [
        "`--terms` P@200",
        "C-value",
        "`--terms` P@1000",
        "C-value",
        "With single words",
        "Default P@200",
    ]
    names += ["0.1.0"] * (len(args.binaries) - 1) + ["gensim"]
    print(f"| Corpus | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
    for language in ("en", "fr", "nl"):
        figures = [term_figures(args, language, domain) for domain in DOMAINS]
        for domain, row in zip(DOMAINS, figures, strict=True):
            print_row(f"{language}, {domain}", row)
        print_row(f"**{language}, mean**", [mean(column) for column in zip(*figures, strict=True)])


def print_expressions(args: argparse.Namespace, work: Path) -> None:
    for path in (args.shared / "corpora/brown").iterdir():
        (work / path.name).write_text(re.sub(r"/[^/\s]+(?=\s|$)", "", path.read_text()))
    brown: list[str | Path] = [work, "--format", "tokens", "--language", "en"]
    cases: dict[str, list[str | Path]] = {
        "Brown, without its tags": brown,
        "The same, `--kind verbal`": [*brown, "--kind", "verbal"],
        "The same, `--by-form`": [*brown, "--by-form"],
        "13 novels": [args.novels or args.shared / "corpora/novels"],
    }
    print("| List | P@100 | P@1000 | P@5000 |\n|---|--:|--:|--:|")
    for name, arguments in cases.items():
        score = [sys.executable, args.shared / "reference/score_expressions.py", "/dev/stdin"]
        score.append(args.shared / "gold/en-wordnet-semcor.txt")
        lines = subprocess.check_output(
            score, input=run(args.binary, "extract", *arguments), encoding="utf-8"
        )
        print_row(name, [float(line.split()[1]) for line in lines.splitlines()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/mwu-index")
    parser.add_argument("--release", type=Path, help="the program of version 0.1.0, for a column of its own")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--novels", type=Path, help="the novels, if not the shared ones")
    args = parser.parse_args()
    args.binaries = [args.binary, *filter(None, [args.release])]
    with tempfile.TemporaryDirectory() as work:
        print_expressions(args, Path(work))
    print()
    print_terms(args)


if __name__ == "__main__":
    main()
