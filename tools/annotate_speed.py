"""Time `mwu-index annotate` beside gensim's FrozenPhrases on the same units.

    pip install -r tools/requirements-peers.txt
    python tools/annotate_speed.py CORPUS --runs 3

CORPUS is a file with a sentence a line. gensim learns its bigrams first, which is not timed. Both tools then
apply those, as whole processes, from file to file, in turns. gensim is spared all normalisation, so
mwu-index runs with --keep-case. gensim joins from the left and mwu-index by rank, so their joins differ a
little where units overlap.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from measure import Measurement, measure

# A mark that corpora do not hold, so that units can be split again and joins counted.
JOINER = "‿"

APPLY = """
import sys
from gensim.models.phrases import FrozenPhrases
phrases = FrozenPhrases.load(sys.argv[1])
with open(sys.argv[2], encoding="utf-8") as lines, open(sys.argv[3], "w", encoding="utf-8") as out:
    for line in lines:
        out.write(" ".join(phrases[line.split()]) + "\\n")
"""

LEARN = """
import itertools, sys
from gensim.models.phrases import Phrases
corpus, model, units, joiner, count = sys.argv[1:]
with open(corpus, encoding="utf-8") as lines:
    phrases = Phrases(map(str.split, itertools.islice(lines, int(count))), delimiter=joiner).freeze()
phrases.save(model)
with open(units, "w", encoding="utf-8") as out:
    print("unit", "score", sep="\\t", file=out)
    for unit, score in sorted(phrases.phrasegrams.items(), key=lambda item: -item[1]):
        print(unit.replace("_", "\\\\_").replace(joiner, " "), score, sep="\\t", file=out)
"""


def count_joins(path: Path) -> int:
    with path.open(encoding="utf-8") as lines:
        return sum(line.count(JOINER) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    release = Path(__file__).resolve().parent.parent / "target/release/mwu-index"
    parser.add_argument("--binary", type=Path, default=release)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--learn", type=int, default=1_000_000, help="the lines from which gensim learns")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model, units, out = (Path(folder, name) for name in ("model", "units.tsv", "out.txt"))
        measure([sys.executable, "-c", LEARN, args.corpus, model, units, JOINER, str(args.learn)])
        ours = [args.binary, "annotate", "--units", units, args.corpus, "-o", out, "--joiner", JOINER]
        ours += ["--format", "tokens", "--keep-case", "--quiet"]
        commands = {
            "gensim FrozenPhrases": [sys.executable, "-c", APPLY, model, args.corpus, out],
            "mwu-index, 1 worker": [*ours, "--threads", "1"],
            "mwu-index": ours,
        }
        runs: dict[str, list[Measurement]] = {name: [] for name in commands}
        joins = {}
        for _ in range(args.runs):
            for name, command in commands.items():
                runs[name].append(measure(command))
                joins[name] = count_joins(out)
                out.unlink()
        print(f"{len(units.read_bytes().splitlines()) - 1:,} units; the median of {args.runs} runs\n")
    seconds = {name: statistics.median(run.seconds for run in runs[name]) for name in runs}
    print("| Tool | Seconds | Times as fast | Peak MiB | Joins |\n|---|--:|--:|--:|--:|")
    for name, taken in seconds.items():
        ratio, peak = seconds["gensim FrozenPhrases"] / taken, max(run.peak_mib for run in runs[name])
        print(f"| {name} | {taken:.2f} | {ratio:.1f} | {peak:.0f} | {joins[name]:,} |")


if __name__ == "__main__":
    main()
