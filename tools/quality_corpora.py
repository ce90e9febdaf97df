"""The corpora on which quality is measured, each with its gold list. Needs only the standard library."""

import gzip
import random
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from peers import is_word

# A word and its tag, which is empty in a corpus without tags.
Token = tuple[str, str]
Sentence = list[Token]

# Chooses the half of the gold that serves as a lexicon.
SEED = 1


@dataclass(frozen=True)
class Tagset:
    """How the tags of adjectives and of nouns start, in lower case."""

    adjectives: tuple[str, ...]
    nouns: tuple[str, ...]


BROWN = Tagset(("jj",), ("nn", "np"))
PENN = Tagset(("jj",), ("nn", "np"))
UPOS = Tagset(("adj",), ("noun", "propn"))
PKU = Tagset(("a", "b"), ("n", "vn", "an"))


@dataclass(frozen=True)
class Case:
    """A corpus, as a path for mwu-index and as sentences for the peers, and what to score a list against."""

    title: str
    corpus: Path
    sentences: Callable[[], Iterator[Sentence]]
    tagset: Tagset | None
    gold: Path
    # Known units. The ranking may learn from them, and they are left out of the score.
    lexicon: Path | None = None

    @cached_property
    def depth(self) -> int:
        """The greatest of 1, 2, 5, 10, 20, 50... whose square is at most the number of tokens."""
        tokens = sum(map(len, self.sentences()))
        series: Iterator[int] = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
        return max(depth for depth in series if depth**2 <= tokens)

    @property
    def depths(self) -> list[int]:
        return [self.depth // 10, self.depth, self.depth * 5]


def read_lines(path: Path) -> list[str]:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode().split("\n")


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_gold(path: Path, units: Iterable[list[str]]) -> Path:
    """The distinct units of two words or more."""
    multiword = (words for words in units if sum(map(bool, map(is_word, words))) > 1)
    return write_lines(path, sorted({" ".join(words).lower() for words in multiword}))


def tagged_sentences(path: Path, separator: str) -> Iterator[Sentence]:
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        for line in filter(str.strip, read_lines(file)):
            parts = (item.rpartition(separator) for item in line.split())
            yield [(word, tag) if word else (tag, "") for word, _, tag in parts]


def tables(path: Path, starts_token: Callable[[str], bool] = str.isdigit) -> Iterator[list[list[str]]]:
    """The token rows of each sentence, which a blank line or `</s>` ends."""
    rows: list[list[str]] = []
    for line in [*read_lines(path), ""]:
        cells = line.split("\t")
        if len(cells) > 1 and starts_token(cells[0]):
            rows.append(cells)
        elif rows and line in ("", "</s>"):
            yield rows
            rows = []


def contiguous(rows: list[list[str]], groups: Iterable[list[int]]) -> Iterator[list[str]]:
    """The word forms of each group of positions that has no gap."""
    return ([rows[at][1] for at in group] for group in groups if group[-1] - group[0] + 1 == len(group))


def acl_terms(path: Path) -> Iterator[list[str]]:
    open_terms: list[list[str]] = []
    for line in read_lines(path):
        if "\t" in line:
            for term in open_terms:
                term.append(line.partition("\t")[0])
        elif line.startswith("<term"):
            open_terms.append([])
        elif line == "</term>":
            yield open_terms.pop()
        elif line == "</s>":
            # Two terms of the file are never closed.
            open_terms.clear()


def streusle_units(path: Path) -> Iterator[list[str]]:
    """Strong units (links `_`), and the weak ones (links `~`) that may hold them."""
    for rows in tables(path):
        for strengths in (("_",), ("_", "~")):
            # Each group, under its last position so far.
            groups: dict[int, list[int]] = {}
            for at, row in enumerate(rows):
                groups[at] = [*(groups.pop(int(row[5]) - 1) if row[6] in strengths else []), at]
            yield from contiguous(rows, groups.values())


def marked_groups(rows: list[list[str]], column: int = 10) -> list[list[int]]:
    """The positions of each unit that a column marks in PARSEME's way."""
    groups: dict[str, list[int]] = {}
    for at, row in enumerate(rows):
        for mark in row[column].split(";") if row[column] not in ("*", "_") else []:
            groups.setdefault(mark.partition(":")[0], []).append(at)
    return list(groups.values())


def parseme_units(path: Path) -> Iterator[list[str]]:
    for rows in tables(path):
        yield from contiguous(rows, marked_groups(rows))


@dataclass(frozen=True)
class Sources:
    """Where the data is. Each method prepares a case, and writes what it derives into `work`."""

    shared: Path
    downloads: Path
    work: Path

    def brown(self) -> Case:
        corpus, gold = self.shared / "corpora/brown", self.shared / "gold/en-wordnet-semcor.txt"
        return Case("Brown", corpus, partial(tagged_sentences, corpus, "/"), BROWN, gold)

    def brown_untagged(self) -> Case:
        brown, folder = self.brown(), self.work / "brown-untagged"
        folder.mkdir(exist_ok=True)
        for path in brown.corpus.iterdir():
            sentences = tagged_sentences(path, "/")
            write_lines(folder / path.name, (" ".join(word for word, _ in tokens) for tokens in sentences))
        return replace(brown, title="Brown, no tags", corpus=folder, tagset=None)

    def brown_lexicon(self) -> Case:
        brown = self.brown()
        units = list(filter(None, read_lines(brown.gold)))
        half = sorted(random.Random(SEED).sample(units, len(units) // 2))
        lexicon = write_lines(self.work / "brown-lexicon.txt", half)
        return replace(brown, title="Brown, half the gold as lexicon", lexicon=lexicon)

    def peoples_daily(self) -> Case:
        corpus, gold = self.downloads / "199801.txt", self.shared / "gold/zh-cedict-thuocl.txt"
        if not corpus.exists():
            subprocess.run([self.shared / "corpora/get-peoples-daily", self.downloads], check=True)
        return Case("People's Daily", corpus, partial(tagged_sentences, corpus, "/"), PKU, gold)

    def peoples_daily_raw(self) -> Case:
        """The peers get the corpus's own words, and mwu-index must find them."""
        tagged = self.peoples_daily()
        lines = ("".join(word for word, _ in tokens) for tokens in tagged.sentences())
        return replace(tagged, title="People's Daily, raw", corpus=write_lines(self.work / "raw.txt", lines))

    def masc(self) -> Case:
        corpus = self.shared / "corpora/masc.txt.gz"
        return Case("MASC", corpus, partial(tagged_sentences, corpus, "_"), PENN, self.brown().gold)

    def acl(self) -> Case:
        corpus = self.shared / "corpora/vertical/acl-rd-tec.vert"

        def sentences() -> Iterator[Sentence]:
            return ([(row[0], row[2]) for row in rows] for rows in tables(corpus, bool))

        gold = write_gold(self.work / "acl.txt", acl_terms(corpus))
        return Case("ACL RD-TEC", corpus, sentences, PENN, gold)

    def streusle(self) -> Case:
        source = self.shared / "corpora/annotated/streusle-2.0.tags"
        # As a vertical file, with each review as a document.
        lines, review = [], ""
        for rows in tables(source):
            if review != (name := rows[0][8].rpartition(".")[0]):
                lines += ["</doc>"] * bool(review) + [f'<doc id="{name}">']
                review = name
            lines += ["<s>", *(f"{row[1]}\t{row[3]}" for row in rows), "</s>"]
        corpus = write_lines(self.work / "streusle.vrt", [*lines, "</doc>"])
        gold = write_gold(self.work / "streusle.txt", streusle_units(source))
        return Case("STREUSLE", corpus, partial(table_sentences, source), PENN, gold)

    def parseme(self) -> Case:
        corpus = self.shared / "corpora/annotated/parseme-1.1-en-train.cupt"
        gold = write_gold(self.work / "parseme.txt", parseme_units(corpus))
        return Case("PARSEME English", corpus, partial(table_sentences, corpus), UPOS, gold)


def table_sentences(path: Path) -> Iterator[Sentence]:
    return ([(row[1], row[3]) for row in rows] for rows in tables(path))


CASES: dict[str, Callable[[Sources], Case]] = {
    "brown": Sources.brown,
    "brown-untagged": Sources.brown_untagged,
    "brown-lexicon": Sources.brown_lexicon,
    "peoples-daily": Sources.peoples_daily,
    "peoples-daily-raw": Sources.peoples_daily_raw,
    "masc": Sources.masc,
    "acl": Sources.acl,
    "streusle": Sources.streusle,
    "parseme": Sources.parseme,
}
