"""Time counts from Python and `extract --reference`, for one or more builds of the package, in one run.

    python tools/query_speed.py CORPUS BROWN --python old/bin/python --python new/bin/python

CORPUS is a large file with a sentence a line. Each Python that is named builds two indexes of it, one with
the default budget and one with --memory, which has more shards. Queries are cut from the corpus at random
places, so that frequent words are as common among them as in the text. Other queries than the timed ones warm
the index. Figures are processor time: the median of the rounds, in which the Pythons take turns.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path


def draw(corpus: Path, number: int) -> dict[str, list[str]]:
    generator, size = random.Random(0), corpus.stat().st_size
    with corpus.open("rb") as file:

        def words(length: int) -> list[str]:
            while True:
                file.seek(generator.randrange(size))
                found = file.read(200).decode(errors="replace").split("\n")[0].split()[1:-1][:length]
                if len(found) == length and all(map(str.isalpha, found)):
                    return found

        def gapped() -> str:
            first, *inner, last = words(generator.randint(3, 5))
            certain = generator.randrange(len(inner))
            inner = ["_" if at == certain or generator.random() < 0.5 else w for at, w in enumerate(inner)]
            return " ".join([first, *inner, last])

        adjacent = [" ".join(words(generator.randint(1, 5))) for _ in range(number)]
        return {"adjacent": adjacent, "gapped": [gapped() for _ in range(number // 10)]}


def one_round(args: argparse.Namespace) -> dict[str, float]:
    from mwu_index import Index

    few, many, brown = (args.round / f"{name}.mwu" for name in ("few", "many", "brown"))
    if not brown.exists():
        Index.build(args.corpus, few, format="tokens", force=True)
        Index.build(args.corpus, many, format="tokens", memory=args.memory, force=True)
        Index.build(args.brown, brown)
    queries, figures = json.loads((args.round.parent / "queries.json").read_text()), {}
    for name, path, memory in [
        ("few shards, mapped", few, "8G"),
        ("many shards, mapped", many, "8G"),
        (f"few shards, {args.memory}", few, args.memory),
        (f"many shards, {args.memory}", many, args.memory),
    ]:
        index = Index.open(path, memory=memory)
        for kind, texts, keep in [
            ("1 to 5 adjacent words", queries["adjacent"], False),
            ("Gapped", queries["gapped"], False),
            ("Gapped, with punctuation kept", queries["gapped"], True),
        ]:
            for half in texts[::2], texts[1::2]:
                start, done = time.process_time(), 0
                while done < len(half) and time.process_time() - start < args.seconds:
                    done += len(
                        list(map(partial(index.count, keep_punctuation=keep), half[done : done + 100]))
                    )
                figures[f"{kind}, µs | {name}"] = (time.process_time() - start) / done * 1e6
        del index
        start = time.process_time()
        Index.open(brown, memory=memory).extract(reference=path)
        figures[f"Brown with a reference, s | {name}"] = time.process_time() - start
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("brown", type=Path, help="the folder of the Brown corpus")
    parser.add_argument("--python", action="append", help="has the package installed [default: this one]")
    parser.add_argument("--memory", default="256M", help="too little to map the index")
    parser.add_argument("--queries", type=int, default=40_000, help="half of them are timed")
    parser.add_argument("--seconds", type=float, default=0.3, help="the most for one kind of query")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--work-dir", type=Path, default=Path("target/query-speed"), help="keeps the indexes")
    parser.add_argument("--round", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.round:
        return print(json.dumps(one_round(args)))
    pythons = args.python or [sys.executable]
    args.work_dir.mkdir(parents=True, exist_ok=True)
    (args.work_dir / "queries.json").write_text(json.dumps(draw(args.corpus, args.queries)))

    def run(number: int) -> dict[str, float]:
        folder = args.work_dir / str(number)
        folder.mkdir(exist_ok=True)
        return dict(json.loads(subprocess.check_output([pythons[number], *sys.argv, "--round", folder])))

    rounds = [[run(number) for number in range(len(pythons))] for _ in range(args.rounds)]
    print("| Work | Index |", " | ".join(pythons), "|\n|---|---|" + "--:|" * len(pythons))
    for name in sorted(rounds[0][0], key=lambda name: name.split("|")[0]):
        medians = (statistics.median(turn[name] for turn in turns) for turns in zip(*rounds, strict=True))
        print(f"| {name} |", *(f"{median:.2f} |" for median in medians))


if __name__ == "__main__":
    main()
