"""Rows that stand for all forms of an expression, and decisions that were made on single forms."""

from desk import Desk, Page, rows

STORY = """She gave up at last. They give up too soon. He gave the old house up. We gave up then.
I give up now. The wind farm is new. Two wind farms were built. A wind farm stands here. Big wind farms grew.
"""


def story(desk: Desk, *flags: str) -> Page:
    return desk.report(desk.write("story.txt", STORY), "--language", "en", *flags)


def decide(page: Page, unit: str, key: str) -> None:
    page.fill("#search", unit)
    page.press("Enter")
    assert page.selected() == unit
    page.press(key)
    page.click("#reset")


def test_a_row_shows_its_forms_and_marks_fillers(desk: Desk) -> None:
    page = story(desk)
    page.fill("#search", "gave up")
    assert page.selected() == "give up" and "verb and particle" in page.text("#facts")
    assert page.texts("#forms bdi") == ["gave up", "give up", "gave … up"]
    assert page.texts("#examples .filler") == [" the old house"]
    sentences = page.each("#examples .line", "[...e.children].slice(0, 3).map(p => p.textContent).join('')")
    assert sentences[1:3] == ["They give up too soon.", "He gave the old house up."]
    page.press("Enter a")
    assert desk.download(page).endswith('"give up",accept,"gave up (2), give up (2), gave … up (1)"\n')


def test_a_unit_is_plotted_across_the_values_of_fields(desk: Desk) -> None:
    texts = ["The wind farm is new.", "A wind farm stands by the old wind farm there."]
    lines = [f"{texts[year % 2]},{['<b>news', 'law'][year % 2]},{year}\n" for year in range(1990, 2010)]
    page = desk.report(desk.write("rows.csv", "text,genre,year\n" + "".join(lines)), "--language", "en")
    page.fill("#search", "wind farm")
    assert page.texts("#facets h3 bdi") == ["genre", "year"]
    assert page.texts(".facet > bdi") == ["<b>news", "law"]
    assert page.texts(".facet .value") == ["200,000 (10)", "200,000 (20)"]
    assert page.each(".series span", "e.title")[1] == "1991: 200,000 per million, 2 occurrences"


def test_stored_decisions_on_forms_hold_for_the_expression(desk: Desk) -> None:
    page = story(desk, "--by-form")
    for unit, key in [("gave up", "a"), ("wind farm", "a"), ("wind farms", "r")]:
        decide(page, unit, key)
    by_form = page.decided()
    page.open(desk.make("story.txt", "--language", "en"))
    assert page.decided() == {"give up": "accept", "wind farm": "accept"}
    assert page.units("[data-conflict=true]") == ["wind farm"]
    decide(page, "wind farm", "a")
    page.reload()
    assert not page.shows("#disputed")
    assert rows(desk.download(page)) == {"give up": "accept", "wind farm": "accept"}
    page.open(desk.make("story.txt", "--language", "en", "--by-form"))
    assert page.decided() == by_form | {"give up": "accept"}


def test_a_file_and_a_lexicon_may_name_any_form(desk: Desk) -> None:
    desk.write("old.csv", "unit,decision\ngave up,accept\ngive up,reject\nwind farm,reject\n")
    page = story(desk, "--lexicon", desk.write("lexicon.csv", "unit,decision\nwind farms,reject\n"))
    assert page.load(desk.folder / "old.csv").startswith("Loaded 1 new decision and 1 conflict")
    assert page.decided() == {"give up": "accept", "wind farm": "reject"}
    assert page.units("[data-conflict=true]") == ["give up"]


def test_a_form_that_never_occurs_gets_no_row_of_its_own(desk: Desk) -> None:
    page = story(desk, "--lexicon", desk.write("lexicon.txt", "gives up\n"))
    assert page.decided() == {"give up": "accept"}
