"""Random reviews against a plain model: no decision is lost or reversed, and no disagreement goes unshown."""

import random

import pytest
from desk import Desk, rows

LISTED = ["green tea", "black coffee", "orange juice", "white wine", "cold water"]
# Only files name the last one.
UNITS = [*LISTED, "warm milk"]
KEYS = {"accept": "a", "reject": "r", "": "c"}
STEPS = 60

Marks = dict[str, str]


def decided(marks: Marks) -> Marks:
    return {unit: mark for unit, mark in marks.items() if mark}


class Model:
    """The rule of docs/report.md."""

    def __init__(self) -> None:
        self.lexicon: Marks = {}
        # What was decided on the page or loaded into it, and what of that a file has had.
        self.own: Marks = {}
        self.filed: Marks = {}
        # For each unit, the source that disagrees and what it says.
        self.conflicts: dict[str, tuple[str, str]] = {}

    def marks(self) -> Marks:
        return self.lexicon | self.own

    def not_downloaded(self) -> int:
        return sum(mark != self.filed[unit] for unit, mark in self.own.items())

    def decide(self, unit: str, mark: str) -> None:
        if mark or unit in self.marks():
            self.filed.setdefault(unit, self.lexicon.get(unit, ""))
            self.own[unit] = mark
            self.conflicts.pop(unit, None)

    def download(self) -> None:
        self.filed = dict(self.own)

    def compare(self, ours: Marks, file: Marks, source: str) -> None:
        for unit, mark in ours.items():
            says = file.get(unit, "")
            if says != mark and (says or self.filed.get(unit, mark)):
                self.own[unit] = mark
                self.filed.setdefault(unit, mark)
                self.conflicts[unit] = (source, says)
            elif unit in self.conflicts and self.conflicts[unit][0] == source:
                del self.conflicts[unit]

    def regenerate(self, lexicon: Marks) -> None:
        self.lexicon = lexicon
        if lexicon:
            self.compare(self.own, lexicon, "lexicon")

    def load(self, file: Marks, name: str) -> None:
        self.compare(self.marks(), file, name)
        for unit in file.keys() - self.marks().keys():
            self.own[unit] = self.filed[unit] = file[unit]


class Reader:
    """Does each thing to both the page and the model."""

    def __init__(self, desk: Desk, seed: int) -> None:
        self.desk = desk
        self.random = random.Random(seed)
        self.model = Model()
        self.files: list[Marks] = [{}]
        self.corpus = "".join(f"{unit}\n" * (7 - at) for at, unit in enumerate(LISTED))
        self.page = desk.report(desk.write("c.txt", self.corpus), "--format", "tokens")

    def some_file(self) -> tuple[str, Marks]:
        """Mostly the latest, but any download may be used again."""
        at = self.random.choice([len(self.files) - 1, self.random.randrange(len(self.files))])
        lines = "".join(f"{unit},{mark}\n" for unit, mark in self.files[at].items())
        return self.desk.write(f"{at}.csv", "unit,decision\n" + lines), decided(self.files[at])

    def decide(self) -> None:
        units = self.page.units()
        unit, mark = self.random.choice(sorted(units)), self.random.choice(list(KEYS))
        self.page.press(f"Home {'j ' * units.index(unit)} {KEYS[mark]}")
        self.model.decide(unit, mark)

    def download(self) -> None:
        if decided(self.model.marks()) or self.model.not_downloaded():
            self.files.append(rows(self.desk.download(self.page)))
            assert self.files[-1] == decided(self.model.marks())
            self.model.download()

    def edit(self) -> None:
        unit, mark = self.random.choice(UNITS), self.random.choice([*KEYS, None])
        if mark is None:
            self.files[-1].pop(unit, None)
        else:
            self.files[-1][unit] = mark

    def regenerate(self) -> None:
        self.corpus += self.random.choice(["", f"word{len(self.corpus)}\n"])
        flags = ["--format", "tokens", "--top", self.random.choice(["2", "10", "10"])]
        name, lexicon = self.some_file() if self.random.random() < 0.8 else ("", {})
        flags += ["--lexicon", name] if lexicon else []
        self.page.open(self.desk.make(self.desk.write("c.txt", self.corpus), *flags))
        self.model.regenerate(lexicon)

    def load(self) -> None:
        name, file = self.some_file()
        assert self.page.load(self.desk.folder / name).startswith("Loaded")
        self.model.load(file, name)

    def settle(self) -> None:
        if not self.model.conflicts:
            return
        unit, side = self.random.choice(sorted(self.model.conflicts)), self.random.choice(["ours", "theirs"])
        self.page.click("#show-conflicts")
        lines = self.page.each(
            "#conflicts li:has(b)", f"[e.querySelector('b').textContent, e.querySelector('.{side}')]"
        )
        dict(lines)[unit].click()
        if len(lines) > 1:
            self.page.click("#conflicts form button")
        self.model.decide(unit, self.model.own[unit] if side == "ours" else self.model.conflicts[unit][1])

    def reload(self) -> None:
        self.page.reload()

    def check(self, steps: list[str]) -> None:
        count = self.model.not_downloaded()
        assert self.page.decided() == decided(self.model.marks()), steps
        assert set(self.page.units("[data-conflict=true]")) == set(self.model.conflicts), steps
        assert self.page.shows("#disputed") == bool(self.model.conflicts), steps
        assert self.page.text("#pending") == (f"{count} not downloaded" if count else ""), steps


@pytest.mark.parametrize("seed", range(3))
def test_no_decision_is_lost_or_reversed(desk: Desk, seed: int) -> None:
    reader = Reader(desk, seed)
    weights = {"decide": 6, "download": 3, "edit": 4, "regenerate": 3, "load": 1, "settle": 2, "reload": 1}
    steps = reader.random.choices(list(weights), list(weights.values()), k=STEPS)
    for at, step in enumerate(steps):
        getattr(reader, step)()
        reader.check(steps[: at + 1])
