"""Reading the review page: its list, search, examples and layout."""

import json

from desk import HARBOUR, Desk, rows
from selenium.webdriver import ActionChains, Keys

HELAS = ("--format", "tokens", "--method", "helas")


def test_search_sort_filter_and_examples(desk: Desk) -> None:
    listed = desk.extract(HARBOUR, "--gaps")
    page = desk.report(HARBOUR, "--gaps")
    assert page.units()[0] == listed[0]["unit"]

    page.click("#head [aria-label=Frequency]")
    assert page.text("#rows .freq") == str(max(int(row["freq"]) for row in listed))
    page.click("#head [aria-label=Unit]")
    assert page.units()[-1] < "c"

    page.choose("#length", "2")
    page.fill("#least", "4")
    wanted = [r for r in listed if len(r["unit"].replace(" _", "").split()) == 2 and int(r["freq"]) >= 4]
    assert page.text("#shown b") == str(len(wanted))
    assert page.shows(f"[aria-label='2 words: {len(wanted)} units']")
    page.click("#reset")
    page.choose("#kind", "frame")
    assert page.text("#shown b") == str(sum(row["kind"] == "frame" for row in listed))
    page.fill("#least", "10")
    assert page.shows("#fillers li")
    page.click("#reset")

    page.press("/ W i n d Space F a r m")
    assert sorted(page.units()) == sorted(row["unit"] for row in listed if "wind farm" in row["unit"])
    assert page.text("#tally").startswith("0 accepted · 0 rejected")
    assert {node.lower() for node in page.texts(".node")} == {"wind farm"}
    assert len(set(page.each(".node", "e.offsetLeft"))) == 1 < page.count(".node")
    page.click(".line:has([title$='03-wind-farm.txt'])")
    assert "harbour/03-wind-farm.txt" in page.text(".line[aria-expanded=true]")


def test_whole_words_the_exact_match_and_the_cut(desk: Desk) -> None:
    counts = {"supposed to": 6, "forgive upstarts": 5, "give up": 4, "last one": 2}
    corpus = desk.write("c.txt", "".join(f"{unit}\n" * count for unit, count in counts.items()))
    page = desk.report(corpus, *HELAS, "--top", "3")
    assert not page.shows("#cut")
    page.press("/ u p")
    assert page.units() == ["supposed to", "forgive upstarts", "give up"]
    assert page.shows("#cut") and page.text("#cut").startswith("1 unit past the cut may match")
    page.click("#whole")
    assert page.units() == ["give up"]
    page.click("#whole")
    page.fill("#search", "Give up")
    assert (page.units(), page.selected()) == (["forgive upstarts", "give up"], "give up")

    page.press("Escape a")
    assert page.decided() == {"give up": "accept"}
    assert page.each("#search", "e.value") == ["Give up"]

    page = desk.report(corpus, *HELAS)
    page.press("/ u p")
    assert not page.shows("#cut")


def test_a_double_click_decides_one_unit(desk: Desk) -> None:
    page = desk.report(HARBOUR)
    first, second = page.units()[:2]
    ActionChains(page.driver).double_click(page.find("#accept")).perform()
    assert (page.decided(), page.selected()) == ({first: "accept"}, second)


def test_a_reload_keeps_the_search_filters_order_and_position(desk: Desk) -> None:
    page = desk.report(HARBOUR)
    page.click("#head [aria-label=Frequency]")
    page.choose("#length", "2")
    page.choose("#decision", "undecided")
    page.fill("#search", "e")
    page.press("Enter Page_Down Page_Down a j")

    def view() -> list[object]:
        fields = page.each("#filters :is(input, select)", "[e.value, e.checked]")
        return [
            fields,
            page.units(),
            page.selected(),
            page.each("#table", "e.scrollTop"),
            page.text("#words"),
        ]

    before = view()
    assert before[3] != [0]
    page.reload()
    page.wait(lambda: view() == before)
    page.click("#whole")
    page.reload()
    assert page.count("#whole:checked") == 1


def test_examples_and_buttons_are_in_view_in_a_small_window(desk: Desk) -> None:
    page = desk.report(HARBOUR)
    page.resize(853, 480)
    page.fill("#search", "wind farm")
    assert page.in_view("#accept, #reject, #clear, #download, #load, #undo") == [True] * 6
    assert page.in_view("#examples .line") == [True] * 5
    page.click("#reset")
    assert sum(page.in_view("#rows .unit")) >= 8


def test_hostile_text_stays_text(desk: Desk) -> None:
    words = ["</script>", "<!--x", "<img/src=x/onerror=alert(1)>", "=sum(a1)", "'=x", "]]>", 'q"x', "_", "@x"]
    words += ["a\u202eb", "a;=b,c"]
    name = "<img src=x onerror=alert(1)><!--<script>\t\x1b\u2028\u202e.txt"
    corpus = "".join(f"{word}/<b> w{at}/<i>\n" * 3 for at, word in enumerate(words))
    args = [desk.write(name, corpus), "--format", "tagged", "--keep-punctuation", "--method", "helas"]
    page = desk.report(*args, "--title", f"</title></script>{name}")

    safe_name = "<img src=x onerror=alert(1)><!--<script>‹U+0009›‹U+001B›‹U+2028›‹U+202E›.txt"
    assert page.text("h1") == f"</title></script>{safe_name}"
    assert "<img src=x onerror=alert(1)><!--<script>" in page.text(".document")
    assert page.texts("#words small") == ["<b>", "<i>"]
    expected = [f"{word} w{at}".replace("\u202e", "‹u+202e›") for at, word in enumerate(words)]
    assert sorted(page.units()) == sorted(expected)
    for unit in page.units():
        assert page.text(".node").lower() == unit
        assert page.count("img, script:not([type=module])") == 0
        page.press("a")

    assert not any(unit[0] in "=+-@" for unit in rows(desk.download(page)))
    ranked = desk.extract(*args[:4], "--lexicon", "decisions.csv")
    assert sum(row["lexicon"] == "accepted" for row in ranked) == len(words)

    desk.write("<img src=x>.csv", (desk.folder / "decisions.csv").read_text("utf-8").replace("accept", "no"))
    assert f"0 new decisions and {len(words)} conflicts" in page.load(desk.folder / "<img src=x>.csv")
    page.click("#show-conflicts")
    assert sorted(text.lower() for text in page.texts("#differing b")) == sorted(expected)
    assert page.count("img") == 0


def test_chinese_and_hebrew(desk: Desk) -> None:
    text = "我们 发展 市场 经济 。\n他们 研究 市场 经济 问题\n改革 开放 以来\n坚持 改革 开放\n"
    page = desk.report(desk.write("zh.txt", text), *HELAS)
    page.click("#whole")
    for query, found in (("场经", []), ("经济", ["市场经济"]), ("市场经济", ["市场经济"])):
        page.fill("#search", query)
        assert page.units() == found
    page.click("#whole")
    for query in ("市场经济", "市场 经济", "场经"):
        page.fill("#search", query)
        assert page.units() == ["市场经济"]
    assert page.text(".line").startswith("我们发展市场经济。zh.txt")
    composing = "new KeyboardEvent('keydown', {key: 'r', isComposing: true, bubbles: true})"
    page.each("#table", f"e.dispatchEvent({composing})")
    assert page.decided() == {}
    page.find("#search").send_keys(Keys.ENTER)
    page.press("a")
    assert rows(desk.download(page)) == {"市场 经济": "accept"}
    page.click("#reset")
    page.load(desk.folder / desk.write("l.csv", "unit,decision\n市场经济,yes\n改 革开放,no\n"))
    assert page.decided() == {"市场经济": "accept", "改革开放": "reject"}

    page = desk.report(desk.write("he.txt", "זה בית ספר גדול\nיש בית ספר חדש\n"), "--method", "helas")
    starts = [page.each(part, "e.offsetLeft")[0] for part in (".left", ".node", ".right")]
    assert starts == sorted(set(starts), reverse=True)


def test_the_sweep_and_the_taggings_of_helas(desk: Desk) -> None:
    args = [desk.write("c.txt", "take/VB off/RP\n" * 3 + "take/NN off/NN\n" * 2)]
    page = desk.report(*args, "--method", "helas", "--alpha", "1", "--sweep")
    assert page.count("#taggings li") == 1
    page.press("a")
    assert page.count("#rows [data-decision=accept]") == 2
    page.click("#show-sweep")
    totals = json.loads(desk.run("sweep", *args, "--output-format", "jsonl").splitlines()[0])
    assert page.texts("#sweep-lengths td:last-child") == [str(n) for n in totals.values()][2:]
    assert page.count("#sweep-ratios td") == 121


def test_an_empty_list(desk: Desk) -> None:
    page = desk.report(desk.write("c.txt", "nothing here is repeated\n"))
    page.press("a j n u End")
    assert page.text("#nothing") == "This report lists no unit."


def test_the_dom_stays_small_with_20000_units(desk: Desk) -> None:
    corpus = desk.write("c.txt", "".join(f"a{number} b{number}\n" * 2 for number in range(21_000)))
    page = desk.report(corpus, *HELAS)
    assert "The first 20,000 of 21,000 units" in page.text("#summary")
    page.each("#table", "e.scrollTop = e.scrollHeight / 2")
    page.wait(lambda: page.in_view("#rows [aria-rowindex='10005'] .unit") == [True])
    page.press("End")
    assert page.in_view("#unit-20000 .unit") == [True]
    assert page.count("*") < 1500
    page.resize(360, 700)
    assert page.each("html", "e.scrollWidth <= e.clientWidth && innerWidth") == [360]
