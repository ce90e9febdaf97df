"""Check the release binary against the reference data in ../shared.

python3 tools/check_shared.py [--shared DIR] [--downloads DIR] [CHECK...]
"""

import argparse
import gzip
import json
import lzma
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import measure
from quality_corpora import Sources, marked_groups, tables, write_lines
from quality_scores import method_precision

ROOT = Path(__file__).resolve().parent.parent
# The frequency and the score of each unit with its tags.
Units = dict[tuple[str, str], tuple[int, float]]


@dataclass(frozen=True)
class Setting:
    binary: Path
    shared: Path
    downloads: Path
    work: Path

    def run(self, *arguments: str | Path) -> str:
        command = [self.binary, *arguments, "--quiet"]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def index(self, corpus: Path, *flags: str) -> Path:
        path = Path(tempfile.mkdtemp(dir=self.work))
        self.run("build", corpus, "-o", path, *flags)
        return path

    @property
    def brown(self) -> Path:
        return self.shared / "corpora/brown"

    def download(self, script: str, name: str) -> Path:
        """A file that one of the shared scripts fetches."""
        if not (self.downloads / name).exists():
            subprocess.run([self.shared / "corpora" / script, self.downloads], check=True)
        return self.downloads / name


def expect(found: object, wanted: object, what: str) -> None:
    if found != wanted:
        raise AssertionError(f"{what}: expected {wanted}, found {found}")


def units(tsv: str) -> Units:
    rows = [line.split("\t") for line in tsv.splitlines()[1:]]
    found = {(row[0], row[1]): (int(row[2]), float(row[3])) for row in rows}
    expect(len(found), len(rows), "distinct rows")
    return found


def expect_units(found: Units, wanted: Units) -> None:
    expect(sorted(found.keys() ^ wanted.keys())[:5], [], "units in only one list")
    for unit, (freq, score) in wanted.items():
        if found[unit][0] != freq or not math.isclose(found[unit][1], score, rel_tol=1e-6):
            raise AssertionError(f"{unit}: expected {freq, score}, found {found[unit]}")


def expect_same_with_any_resources(setting: Setting, wanted: str, *arguments: str | Path) -> None:
    for resources in (["--memory", "64M"], ["--threads", "1"], ["--task-memory", "2000000"]):
        expect(setting.run(*arguments, *resources) == wanted, True, f"same with {resources}")


def helas_equals_the_reference(setting: Setting) -> None:
    wanted = units(
        gzip.decompress((setting.shared / "expected/brown-helas-gaps.tsv.gz").read_bytes()).decode()
    )
    expect(len(wanted), 121_766, "rows of the reference")
    flags = ["--method", "helas", "--gaps"]
    found = setting.run("extract", setting.index(setting.brown), *flags)
    expect_units(units(found), wanted)
    expect_same_with_any_resources(setting, found, "extract", setting.brown, *flags)


def helas_gives_the_documented_figures(setting: Setting) -> None:
    lines, left = [], 249_578
    for path in sorted(setting.brown.iterdir()):
        for line in path.read_text().splitlines():
            lines.append(line.split()[:left])
            left -= len(lines[-1])
    corpus = setting.work / "first.txt"
    corpus.write_text("".join(" ".join(line) + "\n" for line in lines if line))
    index = setting.index(corpus, "--keep-case")
    for alpha, wanted in {"0": 22_791, "0.3": 19_515, "0.5": 17_130, "0.8": 15_678, "1": 15_494}.items():
        found = setting.run("extract", index, "--method", "helas", "--keep-punctuation", "--alpha", alpha)
        expect(len(units(found)), wanted, f"units at alpha {alpha}")


def random_queries(setting: Setting, rng: random.Random, number: int, tags: bool) -> list[str]:
    """Stretches of Brown with some inner words left out, and with some tags if `tags` is set."""
    paths = rng.sample(sorted(setting.brown.iterdir()), 40)
    sentences = [line.split() for path in paths for line in path.read_text().splitlines()]
    queries: list[str] = []
    while len(queries) < number:
        sentence, length = rng.choice(sentences), rng.choice([2, 2, 3, 3, 4, 5])
        tokens = [item.rpartition("/") for item in sentence[rng.randrange(len(sentence) + 1) :][:length]]
        if len(tokens) == length and all(word.isalpha() for word, _, _ in tokens):
            items = [
                rng.choice([word, f"{word}/{tag}", f"/{tag}"]) if tags else word.lower()
                for word, _, tag in tokens
            ]
            inner = ["_" if rng.random() < 0.4 else item for item in items[1:-1]]
            queries.append(" ".join([items[0], *inner, items[-1]]))
    return queries


def explain_agrees_with_helas(setting: Setting) -> None:
    index, rng = setting.index(setting.brown), random.Random(1)
    elected = units(setting.run("extract", index, "--method", "helas", "--gaps"))
    listed = rng.sample(sorted({unit for unit, _ in elected if "/" not in unit}), 40)
    beaten = 0
    for query in ["of the", *listed, *random_queries(setting, rng, 80, tags=False)]:
        rows = [line.split("\t") for line in setting.run("explain", index, query).splitlines()[1:]]
        found = {(row[0], row[1]): (int(row[2]), float(row[4])) for row in rows if row[3] == "yes"}
        expect(found, {key: value for key, value in elected.items() if key[0] == query}, query)
        beaten += sum(row[3] == "no" and row[9] != "" for row in rows)
    expect(beaten >= 20, True, f"{beaten} ngrams that a competitor beats")


def concordance_has_a_row_for_each_match(setting: Setting) -> None:
    index, rng = setting.index(setting.brown, "--task-memory", "4000000"), random.Random(2)
    for query in random_queries(setting, rng, 60, tags=True):
        flags = rng.choice([[], ["--keep-punctuation"]])
        wanted = int(setting.run("count", index, query, *flags).split()[-1])
        found = setting.run("concordance", index, query, *flags).count("\n") - 1
        expect((found, found > 0), (wanted, True), f"rows for {query} {flags}")


def affinity_equals_the_reference(setting: Setting) -> None:
    corpus = setting.download("get-peoples-daily", "first-696k.txt")
    index, reference = setting.index(corpus), setting.shared / "reference/reference.py"
    for window, rows in {"2": 6_535, "3": 9_666}.items():
        flags = ["--method", "affinity", "--window", window]
        flags += ["--stopwords", str(setting.shared / "gold/zh-stopwords-70.txt")]
        wanted = units(subprocess.check_output([sys.executable, reference, corpus, *flags], text=True))
        expect(len(wanted), rows, f"rows of the reference at window {window}")
        found = setting.run("extract", index, *flags)
        expect_units(units(found), wanted)
        expect_same_with_any_resources(setting, found, "extract", corpus, *flags)


def ranked_keeps_its_precision_on_brown(setting: Setting) -> None:
    """The floors are a little below the figures of docs/evaluation.md."""
    sources = Sources(setting.shared, setting.downloads, setting.work)
    for case, floors in [
        (sources.brown_lexicon(), [0.9, 0.64, 0.33]),
        (sources.brown_untagged(), [0.9, 0.67, 0.39]),
        (sources.brown(), [0.95, 0.715, 0.44]),
    ]:
        found = method_precision(setting.binary, case, "ranked", setting.work)
        expect(all(a >= b for a, b in zip(found, floors, strict=True)), True, f"{case.title}: {found}")
    top = {unit for unit, _ in units(setting.run("extract", setting.brown, "--top", "1000"))}
    expect({"of course", "in spite of", "give up", "on the other hand"} - top, set(), "missing units")
    expect({"klux klan", "in spite", "of the", "has been"} & top, set(), "fragments and grammar")
    flags: list[str | Path] = ["extract", setting.brown, "--gaps", "--lexicon", sources.brown().gold]
    expect_same_with_any_resources(setting, setting.run(*flags), *flags)


def corpora_build_without_flags(setting: Setting) -> None:
    corpora = setting.shared / "corpora"
    masc = gzip.decompress((corpora / "masc.txt.gz").read_bytes())
    tokens = {
        setting.brown: 1_161_192,
        setting.download("get-peoples-daily", "199801.txt"): 1_121_447,
        corpora / "masc.txt.gz": len(masc.decode().split()),
    }
    for path in [*corpora.glob("ud/*"), *corpora.glob("annotated/*.cupt")]:
        tokens[path] = sum(line.split("\t")[0].isdigit() for line in path.read_text().split("\n"))
    for path in corpora.glob("vertical/*"):
        tokens[path] = sum("\t" in line for line in path.read_text().split("\n"))
    for path, wanted in tokens.items():
        info = dict(line.split("\t") for line in setting.run("info", setting.index(path)).splitlines())
        expect(int(info["tokens"]), wanted, f"tokens of {path.name}")
        expect(10 < int(info["tags"]) < 500, True, f"{info['tags']} tags in {path.name}")


def raw_chinese_gives_real_units(setting: Setting) -> None:
    sources = Sources(setting.shared, setting.downloads, setting.work)
    raw = sources.peoples_daily_raw()
    for case, floor in [(raw, 0.28), (sources.peoples_daily(), 0.291)]:
        precision = method_precision(setting.binary, case, "ranked", setting.work)[case.depths.index(1000)]
        expect(precision >= floor, True, f"{case.title}: a precision of {precision}")
    index = setting.index(raw.corpus)
    found = {
        unit: freq for (unit, _), (freq, _) in units(setting.run("extract", index, "--top", "1000")).items()
    }
    expect(
        {"领导 干部", "经济 发展", "人民 群众", "金融危机", "改革开放"} - found.keys(), set(), "missing units"
    )
    counts = [int(line.split()[-1]) for line in setting.run("count", index, *found).splitlines()[1:]]
    expect(counts, list(found.values()), "counts")


def variants_are_found_again_in_parseme(setting: Setting) -> None:
    """The list is the lemmas of a file's own units. A match is right if it has exactly the marked words."""
    corpus, listed, output = (setting.work / name for name in ("corpus.cupt", "units.txt", "found.cupt"))
    scores = {}
    for name, floor in {"en-train.cupt": 0.81, "fr-dev.cupt.xz": 0.92, "de-dev.cupt.xz": 0.83}.items():
        data = (setting.shared / f"corpora/annotated/parseme-1.1-{name}").read_bytes()
        corpus.write_bytes(lzma.decompress(data) if name.endswith(".xz") else data)
        lemmas = {
            " ".join(rows[at][2] for at in group) for rows in tables(corpus) for group in marked_groups(rows)
        }
        setting.run(
            "annotate", corpus, "--units", write_lines(listed, sorted(lemmas)), "--variants", "-o", output
        )
        gold, found = (
            {
                (number, *group)
                for number, rows in enumerate(tables(output))
                for group in marked_groups(rows, column)
            }
            for column in (10, 11)
        )
        scores[name] = (2 * len(gold & found) / (len(gold) + len(found)), floor)
        print(f"        {name}: F1 {scores[name][0]:.3f}")
    expect({name: score for name, (score, floor) in scores.items() if score < floor}, {}, "low scores")


def text_cases_have_their_right_values(setting: Setting) -> None:
    """A case without a query gives its number of sentences."""
    wrong = {}
    for case in json.loads((setting.shared / "cases/text.json").read_text()):
        folder = Path(tempfile.mkdtemp(dir=setting.work))
        for name, text in case["files"].items():
            (folder / name).write_bytes(text.encode())
        (corpus,) = [name for name in case["files"] if name not in case["flags"]]
        flags = [str(folder / flag) if flag in case["files"] else flag for flag in case["flags"]]
        index = setting.index(folder / corpus, *flags)
        if case["query"] is None:
            found = dict(line.split("\t") for line in setting.run("info", index).splitlines())["sentences"]
        else:
            found = setting.run("count", index, case["query"]).split()[-1]
        if int(found) != case["right"]:
            wrong[case["name"]] = int(found)
    expect(wrong, {}, "wrong values")


def five_million_words_fit_in_64_mib(setting: Setting) -> None:
    corpus, output = setting.work / "distinct.txt", setting.work / "units.tsv"
    with open(corpus, "w") as file:
        for start in range(0, 5_000_000, 500_000):
            print(*(f"w{number}" for number in range(start, start + 500_000)), "\nblue moon", file=file)
    run = measure([setting.binary, "extract", corpus, "--memory", "64M", "--quiet", "-o", output])
    expect(
        [(unit, freq) for (unit, _), (freq, _) in units(output.read_text()).items()],
        [("blue moon", 10)],
        "units",
    )
    expect(run.peak_mib <= 64, True, f"a peak of {run.peak_mib:.0f} MiB")


CHECKS: list[Callable[[Setting], None]] = [
    helas_equals_the_reference,
    helas_gives_the_documented_figures,
    explain_agrees_with_helas,
    concordance_has_a_row_for_each_match,
    affinity_equals_the_reference,
    ranked_keeps_its_precision_on_brown,
    corpora_build_without_flags,
    raw_chinese_gives_real_units,
    variants_are_found_again_in_parseme,
    text_cases_have_their_right_values,
    five_million_words_fit_in_64_mib,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help="run only the checks whose names hold one of these")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/mwu-index")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--downloads", type=Path, default=ROOT / "target/downloads")
    args = parser.parse_args()
    checks = [
        check for check in CHECKS if not args.names or any(name in check.__name__ for name in args.names)
    ]
    failed = 0
    for check in checks:
        with tempfile.TemporaryDirectory() as work:
            try:
                check(Setting(args.binary, args.shared, args.downloads, Path(work)))
                print(f"ok      {check.__name__}", flush=True)
            except (AssertionError, subprocess.CalledProcessError) as error:
                print(f"FAILED  {check.__name__}: {error}", flush=True)
                failed += 1
    print(f"shared: {len(checks) - failed} passed, {failed} failed")
    raise SystemExit(failed > 0 or not checks)


if __name__ == "__main__":
    main()
