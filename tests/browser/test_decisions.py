"""Keeping decisions: over reloads, changed corpora, downloads and loaded files."""

import json
import shutil

from desk import HARBOUR, Desk, Page, rows

TEAS = "green tea\n" * 5 + "black coffee\n" * 4 + "orange juice\n" * 3
TOKENS = ("--format", "tokens")


def teas(desk: Desk) -> Page:
    return desk.report(desk.write("teas.txt", TEAS), *TOKENS)


def conflicts(page: Page) -> list[str]:
    return page.units("[data-conflict=true]")


def test_decisions_survive_a_reload_and_reach_the_next_ranking(desk: Desk) -> None:
    page = desk.report(HARBOUR)
    first, second, third, fourth = page.units()[:4]
    page.press("a r a a u")
    assert page.selected() == fourth
    page.press("k c j")
    page.click("#reject")
    page.reload()
    assert page.text("#tally").startswith("1 accepted · 2 rejected")
    assert page.text("#pending") == "3 not downloaded"
    page.choose("#decision", "undecided")
    assert page.units()[0] == third

    assert rows(desk.download(page)) == {first: "accept", second: "reject", fourth: "reject"}
    assert page.text("#pending") == ""
    ranked = desk.extract(HARBOUR, "--lexicon", "decisions.csv")
    marked = {row["unit"]: row["lexicon"] for row in ranked if row["lexicon"]}
    assert marked == {first: "accepted", second: "rejected", fourth: "rejected"}


def test_tabs_share_decisions(desk: Desk) -> None:
    one, two = desk.report(HARBOUR), desk.report(HARBOUR, "--top", "10")
    one.press("a")
    two.press("j r")
    for page in (one, two):
        page.wait(lambda page=page: page.text("#tally").startswith("1 accepted · 1 rejected"))


def test_decisions_survive_an_appended_document_and_a_changed_word(desk: Desk) -> None:
    shutil.copytree(HARBOUR, desk.folder / "town")
    desk.run("build", "town", "-o", "town.mwu")
    page = desk.report("town.mwu")
    page.press("a r")
    decided = page.decided()
    assert len(decided) == 2 and not page.shows("#changed")

    for text in ("The/DT ferry/NN was/VBD late/JJ\n", "The/DT ferry/NN was/VBD early/JJ\n"):
        desk.write("town/13.txt", text)
        page.open(desk.make("town"))
        assert page.decided() == decided
        assert page.shows("#changed") and not page.shows("#offer")
        page.click("#go-on")
        page.reload()
        assert page.decided() == decided and not page.shows("#changed")


def test_another_corpus_gets_no_decisions_in_silence(desk: Desk) -> None:
    page = teas(desk)
    page.press("/ g r e e n Enter a")
    page.click("#reset")
    page.open(desk.make(desk.write("other.txt", "green tea\n" * 3), *TOKENS))
    assert page.decided() == {} and page.shows("#offer")
    page.click("#decline-offer")
    page.reload()
    assert page.decided() == {} and not page.shows("#offer")

    # With the same path and title, only the reader knows that it is another corpus.
    page.open(desk.make("teas.txt", *TOKENS))
    page.open(desk.make(desk.write("third.txt", "green tea\n" * 2), *TOKENS, "--title", "teas"))
    assert page.shows("#changed")
    page.click("#set-apart")
    page.wait(lambda: page.count("#download:enabled") and not page.shows("#changed"))
    assert page.decided() == {} and not page.shows("#offer")
    page.press("r")
    page.open(desk.make("teas.txt", *TOKENS))
    assert page.decided() == {"green tea": "accept"}


def test_a_page_of_another_name_has_them_in_chromium_and_loads_them_in_firefox(desk: Desk) -> None:
    page = teas(desk)
    page.press("a r")
    decided = rows(desk.download(page))
    page.open(desk.make("teas.txt", *TOKENS, name="other.html"))
    if page.driver.name == "firefox":
        assert page.decided() == {}
        page.load(desk.folder / "decisions.csv")
    assert page.decided() == decided


def store_as_the_first_release(page: Page) -> None:
    """The prefix has the fingerprint that the first release gives to TEAS."""
    items = {
        ":green tea": ["accept", ["green", "tea"], "", 1_700_000_001_000],
        ":either \n or": ["accept", ["either", None, "or"], "", 1_700_000_002_000],
        "downloaded": 1_700_000_003_000,
        ":black coffee": ["reject", ["black", "coffee"], "", 1_700_000_004_000],
        ":orange juice": ["", ["orange", "juice"], "", 1_700_000_005_000],
    }
    for name, value in items.items():
        page.script("localStorage.setItem(...arguments)", f"mwu:9b6d9dd339ce523e:{name}", json.dumps(value))


RELEASED = {"green tea": "accept", "either _ or": "accept", "black coffee": "reject"}


def test_decisions_of_the_first_release_are_read(desk: Desk) -> None:
    page = teas(desk)
    store_as_the_first_release(page)
    page.reload()
    assert page.text("#pending") == "1 not downloaded" and not page.shows(".notice")
    page.open(desk.make(desk.write("teas.txt", TEAS + "white wine\n"), *TOKENS))
    assert rows(desk.download(page)) == RELEASED


def test_decisions_of_the_first_release_are_offered_to_a_changed_corpus(desk: Desk) -> None:
    page = desk.report(desk.write("teas.txt", TEAS + "white wine\n"), *TOKENS)
    store_as_the_first_release(page)
    page.reload()
    assert page.decided() == {} and page.shows("#offer") and "3 decisions" in page.text("#offer")
    page.click("#show-offer")
    assert "2 on units of this page" in page.text("#reviews li")
    page.click("#reviews button")
    page.reload()
    assert page.text("#pending") == "1 not downloaded" and not page.shows(".notice")
    assert rows(desk.download(page)) == RELEASED


def test_an_old_download_never_reverses_a_decision(desk: Desk) -> None:
    page = teas(desk)
    unit = page.selected()
    page.press("a")
    desk.write("old.csv", desk.download(page))
    page.press("k r")
    page.open(desk.make("teas.txt", *TOKENS, "--lexicon", "old.csv"))
    assert rows(desk.download(page)) == {unit: "reject"}
    page.press("n a")
    page.reload()
    assert page.decided()[unit] == "reject" and page.shows("#disputed")
    page.choose("#decision", "conflict")
    assert page.units() == [unit]
    assert page.text("#dispute").startswith("Rejected here, but accepted in the lexicon")
    page.click("#reject")
    page.reload()
    assert not page.shows("#disputed")


def test_changed_blanked_and_deleted_rows_are_conflicts(desk: Desk) -> None:
    page = teas(desk)
    page.press("a a a")
    desk.download(page)
    desk.write("l.csv", "unit,decision\ngreen tea,reject\nblack coffee,\n")
    page.open(desk.make("teas.txt", *TOKENS, "--lexicon", "l.csv"))
    assert len(conflicts(page)) == 3 and page.text("#tally").startswith("3 accepted")
    page.click("#show-conflicts")
    page.click("#missing li:first-child .theirs")
    page.click("#differing .theirs")
    assert page.decided() == {"green tea": "reject"} and not page.shows("#conflicts, #disputed")
    page.press("u u")
    assert len(conflicts(page)) == 3 and page.text("#tally").startswith("3 accepted")


def test_deleting_the_only_new_row_is_noticed(desk: Desk) -> None:
    desk.write("l.csv", "unit,decision\ngreen tea,accept\n")
    args = (desk.write("teas.txt", TEAS), *TOKENS, "--lexicon", "l.csv")
    page = desk.report(*args)
    page.press("n")
    new = page.selected()
    page.press("r")
    desk.download(page)
    page.reload()
    assert conflicts(page) == []
    page.open(desk.make(*args))
    assert conflicts(page) == [new]


def test_every_decision_has_a_row_and_rounds_add_up(desk: Desk) -> None:
    lexicon = {"Wind Farm": "reject", "not _ listed": "reject", "single": "accept", "a\\\\_b \\_": "accept"}
    desk.write("l.csv", "unit,decision\n" + "".join(f"{unit},{mark}\n" for unit, mark in lexicon.items()))
    page = desk.report(HARBOUR, "--lexicon", "l.csv", "--top", "5")
    assert page.text("#tally") == "2 accepted · 2 rejected · 5 to go"
    page.press("j j j j")
    new = page.selected()
    page.press("a")
    page.fill("#search", "wind farm")
    assert page.selected() == "wind farm" and page.shows("#examples")
    assert int(page.text("#rows [aria-selected=true] .rank")) > 100
    assert rows(desk.download(page)) == {**lexicon, new: "accept"}

    # Now only the browser knows of that unit.
    page.open(desk.make(HARBOUR, "--top", "1"))
    page.fill("#search", new)
    assert page.decided() == {new: "accept"} and page.shows("#unlisted")
    page.click("#reject")
    assert rows(desk.download(page)) == {new: "reject"}


def test_in_an_index_of_lemmas_a_file_may_name_a_unit_by_its_spelling(desk: Desk) -> None:
    words = (("heat", "heat"), ("pumps", "pump"))
    sentence = "".join(
        f"{at}\t{form}\t{lemma}\tNOUN" + "\t_" * 6 + "\n" for at, (form, lemma) in enumerate(words, 1)
    )
    args = (desk.write("c.conllu", f"{sentence}\n" * 3), "--lemmas")
    page = desk.report(*args, "--lexicon", desk.write("l.csv", "unit,decision\nheat pumps,accept\n"))
    assert page.decided() == {"heat pump": "accept"}
    page.load(desk.folder / desk.write("m.csv", "unit,decision\nHeat pumps,reject\n"))
    assert conflicts(page) == page.units() == ["heat pump"]


def test_a_file_loads_as_a_spreadsheet_saves_it(desk: Desk) -> None:
    page = teas(desk)
    for text in (
        "unit,decision\ngreen tea,accept\nblack coffee,reject\n",
        '\ufeffsep=;\r\nMy, list;;\r\n;;\r\n Unit ;Note;DECISION\r\nGreen  Tea;"a;\r\n""b""";Yes\r\n;;\r\n'
        '"black coffee";;REJECTED\r\norange juice',
        'term\tfreq\tDecision?\rgreen tea\t5\tno\r" he\t2\t\rblack coffee\t4\tno\rgreen tea\t5\taccepted\r',
    ):
        assert "Loaded 2 new decisions from" in page.load(desk.folder / desk.write("l.csv", text))
        assert page.decided() == {"green tea": "accept", "black coffee": "reject"}
        page.click("#undo")
        assert page.decided() == {}


def test_a_file_that_cannot_be_read_changes_nothing_and_says_why(desk: Desk) -> None:
    page = teas(desk)
    start = b"unit,decision\ngreen tea,accept\n"
    for content, cause in (
        (start + b"caf\xe9 noir,accept\n", "not UTF-8"),
        (start + b"black coffee,perhaps\n", "in row 3, “perhaps” is no decision"),
        (start + b'"black coffee,reject\n', "in row 3, a quote"),
        (start + b"well, then,reject\n", "more cells than the header"),
        (start + b"#NAME?,reject\n", "formula"),
        (start + b",reject\n", "no unit"),
        (b"unit;mine\ngreen tea;yes\n", "(unit, mine)"),
        (b"unit,decision,Decision\ngreen tea,yes,no\n", "two columns"),
        (b"unit,decision,Anna\ngreen tea,,no\n", "“Anna” seems to hold decisions too"),
        (b"green tea\n", "no header"),
    ):
        (desk.folder / "l.csv").write_bytes(content)
        assert cause in page.load(desk.folder / "l.csv")
        assert page.decided() == {}


def test_with_full_storage_the_page_says_so_and_still_downloads(desk: Desk) -> None:
    page = teas(desk)
    page.script("""for (let size = 1 << 22, count = 0; size; ) {
        try { localStorage.setItem(count++, "x".repeat(size)) } catch { size >>= 1 }
    }""")
    page.reload()
    assert page.shows("#warning")
    page.press("a")
    assert rows(desk.download(page)) == {page.units()[0]: "accept"}
