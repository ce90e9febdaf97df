"""The review page, as a reader uses it."""

import csv
import io
import json

from conftest import Desk
from playwright.sync_api import Page, expect

UNITS = "#rows .unit"
SELECTED = "#rows [aria-selected=true] .unit"


def shown(page: Page) -> list[str]:
    return [text.lower() for text in page.locator(UNITS).all_text_contents()]


def press(page: Page, keys: str) -> None:
    for key in keys.split():
        page.keyboard.press(key)


def rows(download: str) -> dict[str, str]:
    assert download.startswith("\ufeffunit,decision\n")
    return {row["unit"]: row["decision"] for row in csv.DictReader(io.StringIO(download[1:]))}


def test_search_sort_filter_and_examples(desk: Desk) -> None:
    listed = desk.extract(desk.harbour, "--gaps")
    page = desk.report(desk.harbour, "--gaps")
    assert shown(page)[0] == listed[0]["unit"]

    page.get_by_role("button", name="Frequency", exact=True).click()
    assert page.locator("#rows .freq").first.inner_text() == str(max(int(row["freq"]) for row in listed))
    page.get_by_role("button", name="Unit", exact=True).click()
    assert shown(page)[-1] < "c"

    page.get_by_label("Length", exact=True).select_option("2")
    page.get_by_label("Least frequency").fill("4")
    wanted = [r for r in listed if len(r["unit"].replace(" _", "").split()) == 2 and int(r["freq"]) >= 4]
    expect(page.locator("#shown b")).to_have_text(str(len(wanted)))
    expect(page.get_by_role("button", name=f"2 words: {len(wanted)} units")).to_be_visible()
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_role("combobox", name="Kind").select_option("frame")
    expect(page.locator("#shown b")).to_have_text(str(sum(row["kind"] == "frame" for row in listed)))
    expect(page.locator("#fillers li").first).to_be_visible()
    page.get_by_role("button", name="Clear filters").click()

    press(page, "/")
    page.keyboard.type("Wind Farm")
    assert sorted(shown(page)) == sorted(row["unit"] for row in listed if "wind farm" in row["unit"])
    expect(page.locator("#tally")).to_contain_text("0 accepted · 0 rejected")
    page.locator(UNITS).get_by_text("wind farm", exact=True).click()
    nodes = page.locator(".node").all()
    assert {node.inner_text().lower() for node in nodes} == {"wind farm"}
    assert len({node.evaluate("node => node.offsetLeft") for node in nodes}) == 1 < len(nodes)
    page.locator(".line", has_text="03-wind-farm.txt").first.click()
    expect(page.locator(".line[aria-expanded=true]")).to_contain_text("harbour/03-wind-farm.txt")


def test_decisions_survive_a_reload_and_reach_the_next_ranking(desk: Desk) -> None:
    page = desk.report(desk.harbour)
    first, second, third, fourth = shown(page)[:4]
    press(page, "a r a a u")
    assert page.locator(SELECTED).inner_text().lower() == fourth
    press(page, "k c j")
    page.get_by_role("button", name="Reject").click()
    page.reload()
    expect(page.locator("#tally")).to_contain_text("1 accepted · 2 rejected")
    page.get_by_role("combobox", name="Decision").select_option("undecided")
    assert shown(page)[0] == third

    assert rows(desk.download(page)) == {first: "accept", second: "reject", fourth: "reject"}
    ranked = desk.extract(desk.harbour, "--lexicon", "decisions.csv")
    marked = {row["unit"]: row["lexicon"] for row in ranked if row["lexicon"]}
    assert marked == {first: "accepted", second: "rejected", fourth: "rejected"}


def test_tabs_and_reports_of_one_corpus_share_decisions_and_no_other_does(desk: Desk) -> None:
    one, two = desk.report(desk.harbour), desk.report(desk.harbour, "--top", "10")
    units = shown(one)
    other = desk.report(desk.write("other.txt", f"{units[0]}\n" * 3))
    press(one, "a")
    press(two, "j r")
    for page in (one, two):
        expect(page.locator("#tally")).to_contain_text("1 accepted · 1 rejected")
    other.reload()
    assert shown(other) == units[:1]
    expect(other.locator("#tally")).to_contain_text("0 accepted · 0 rejected")


def test_rounds_add_up(desk: Desk) -> None:
    lexicon = {"Wind Farm": "accept", "not _ listed": "reject", "single": "accept", "a\\\\_b \\_": "accept"}
    desk.write("l.csv", "unit,decision\n" + "".join(f"{unit},{mark}\n" for unit, mark in lexicon.items()))
    page = desk.report(desk.harbour, "--lexicon", "l.csv")
    expect(page.locator("#tally")).to_contain_text("1 accepted · 0 rejected")
    press(page, "n")
    new = page.locator(SELECTED).inner_text().lower()
    press(page, "r")
    download = desk.download(page)
    assert rows(download) == {**lexicon, new: "reject"}

    # A correction in the downloaded file outranks what the browser remembers.
    desk.write("l.csv", download.replace(f'"{new}",reject', f'"{new}",accept'))
    page = desk.report(desk.harbour, "--lexicon", "l.csv", "--top", "1")
    assert rows(desk.download(page)) == {**lexicon, new: "accept"}


def test_without_storage_the_page_says_so_and_still_downloads(desk: Desk) -> None:
    desk.context.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    page = desk.report(desk.harbour)
    expect(page.get_by_role("alert")).to_contain_text("not saving your decisions")
    press(page, "a")
    assert rows(desk.download(page)) == {shown(page)[0]: "accept"}


def test_hostile_text_stays_text(desk: Desk) -> None:
    words = ["</script>", "<!--x", "<img/src=x/onerror=alert(1)>", "=sum(a1)", "'=x", "]]>", 'q"x', "_", "@x"]
    words += ["a\u202eb", "a;=b,c"]
    name = "<img src=x onerror=alert(1)><!--<script>\t\x1b\u2028\u202e.txt"
    corpus = "".join(f"{word}/<b> w{at}/<i>\n" * 3 for at, word in enumerate(words))
    args = [desk.write(name, corpus), "--format", "tagged", "--keep-punctuation", "--method", "helas"]
    page = desk.report(*args, "--title", f"</title></script>{name}")

    safe_name = "<img src=x onerror=alert(1)><!--<script>‹U+0009›‹U+001B›‹U+2028›‹U+202E›.txt"
    expect(page.locator("h1")).to_have_text(f"</title></script>{safe_name}")
    expect(page.locator(".document").first).to_contain_text("<img src=x onerror=alert(1)><!--<script>")
    expect(page.locator("#words small")).to_have_text(["<b>", "<i>"])
    expected = [f"{word} w{at}".replace("\u202e", "‹u+202e›") for at, word in enumerate(words)]
    assert sorted(shown(page)) == sorted(expected)
    for unit in shown(page):
        assert page.locator(".node").first.inner_text().lower() == unit
        assert page.locator("img, script:not([type=module])").count() == 0
        press(page, "a")

    assert not any(unit[0] in "=+-@" for unit in rows(desk.download(page)))
    ranked = desk.extract(*args[:4], "--lexicon", "decisions.csv")
    assert sum(row["lexicon"] == "accepted" for row in ranked) == len(words)


def test_chinese_and_hebrew(desk: Desk) -> None:
    text = "我们 发展 市场 经济 。\n他们 研究 市场 经济 问题\n改革 开放 以来\n坚持 改革 开放\n"
    page = desk.report(desk.write("zh.txt", text), "--format", "tokens", "--method", "helas")
    for query in ("市场经济", "市场 经济", "场经"):
        page.locator("#search").fill(query)
        assert shown(page) == ["市场经济"]
    assert page.locator(".line").first.text_content().startswith("我们发展市场经济。他们研究")
    page.locator("#table").dispatch_event("keydown", {"key": "r", "isComposing": True})
    expect(page.locator("#tally")).to_contain_text("0 rejected")
    page.locator("#search").press("Enter")
    press(page, "a")
    assert rows(desk.download(page)) == {"市场 经济": "accept"}

    page = desk.report(desk.write("he.txt", "זה בית ספר גדול\nיש בית ספר חדש\n"), "--method", "helas")
    starts = [page.locator(part).first.evaluate("e => e.offsetLeft") for part in (".left", ".node", ".right")]
    assert starts == sorted(set(starts), reverse=True)


def test_the_sweep_and_the_taggings_of_helas(desk: Desk) -> None:
    args = [desk.write("c.txt", "take/VB off/RP\n" * 3 + "take/NN off/NN\n" * 2)]
    page = desk.report(*args, "--method", "helas", "--alpha", "1", "--sweep")
    expect(page.locator("#taggings li")).to_have_count(1)
    press(page, "a")
    expect(page.locator("#rows [data-decision=accept]")).to_have_count(2)
    page.get_by_role("button", name="α sweep").click()
    totals = json.loads(desk.run("sweep", *args, "--output-format", "jsonl").splitlines()[0])
    expect(page.locator("#sweep-lengths td:last-child")).to_have_text([str(n) for n in totals.values()][2:])
    expect(page.locator("#sweep-ratios td")).to_have_count(121)


def test_an_empty_list(desk: Desk) -> None:
    page = desk.report(desk.write("c.txt", "nothing here is repeated\n"))
    press(page, "a j n u End")
    expect(page.locator("#nothing")).to_have_text("This report lists no unit.")


def test_the_dom_stays_small_with_20000_units(desk: Desk) -> None:
    corpus = desk.write("c.txt", "".join(f"a{number} b{number}\n" * 2 for number in range(21_000)))
    page = desk.report(corpus, "--format", "tokens", "--method", "helas")
    expect(page.locator("#summary")).to_contain_text("The first 20,000 of 21,000 units")
    page.locator("#table").evaluate("table => table.scrollTop = table.scrollHeight / 2")
    expect(page.locator("#rows [aria-rowindex='10005']")).to_be_in_viewport()
    press(page, "End")
    expect(page.locator("#unit-20000")).to_be_in_viewport()
    assert page.locator("*").count() < 1500
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
