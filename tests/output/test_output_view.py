import random
import shutil
from dataclasses import replace
from itertools import combinations, permutations

import pytest
from output_samples import MARKUP, awkward, curies, record, referring

from spacy_reegat.data import Entity
from spacy_reegat.output import render, write_comparison
from spacy_reegat.output.graph import GraphOptions, build_graph
from spacy_reegat.output.network import network_panel

NAMES = ["Ada", "Bob", "Cy", "Dee", "Eve"]
FILLER = "and then, after a long and rather uneventful afternoon, " * 4
CASES = {
    "twenty": record(
        "Ada, Bob, Cy, Dee and Eve met.",
        [(name, "PERSON") for name in NAMES],
        [(a, b, f"relation_{a}{b}", 0.9) for a, b in permutations(range(5), 2)],
    ),
    "nested": record(
        "😀😀 The University of Paris opened.",
        [("University of Paris", "ORG"), ("Paris", "LOC"), ("Paris", "CITY")],
        [(0, 1, "located_in_the_administrative_territorial_entity"), (1, 0, "has"), (0, 0, "is")],
    ),
    "paragraph": record(
        "\r\n" + "".join(f"{name} spoke {FILLER}" for name in NAMES),
        [(name, "PERSON") for name in NAMES],
        [(a, b, "knows") for a, b in permutations(range(5), 2) if abs(a - b) != 2],
    ),
    "right to left": record(
        "ولد نجيب في القاهرة عام 1911.", [("نجيب", "PER"), ("القاهرة", "LOC")], [(0, 1, "born")]
    ),
    "no relations": record("Ada slept.", [("Ada", "PERSON")]),
}
BOXES = "all => all.map(e => e.getBoundingClientRect().toJSON())"
WORDS_UNDER = """all => all.map(e => {
    const box = e.getBoundingClientRect(), y = box.top + box.height / 2;
    const [a, b] = [box.left + 1, box.right - 1].map(x => document.caretPositionFromPoint(x, y));
    return a.offsetNode.data.substring(a.offset, b.offset).trim();
})"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser):
    """A page that must make no request and raise no error."""
    page, problems = browser.new_page(viewport={"width": 900, "height": 2500}, offline=True), []
    for event in ("request", "pageerror", "console"):
        page.on(event, lambda problem: problems.append(problem))
    yield page
    page.close()
    assert not [problem for problem in problems if "setting log level" not in str(problem)]


def show(page, html):
    page.set_content(html)
    page.wait_for_selector("svg", state="attached")


def overlap(a, b):
    width = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return width > 0.5 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 0.5


@pytest.mark.parametrize("name", CASES)
def test_nothing_overlaps_and_each_arrow_joins_its_entities(page, name):
    item = CASES[name]
    show(page, render(item))
    words = [item.text[entity.start : entity.end] for entity in item.entities]
    assert page.eval_on_selector_all(".tint", WORDS_UNDER) == words
    assert page.locator(".label text").all_text_contents() == [r.label for r in item.relations]
    for width in (900, 480):
        page.set_viewport_size({"width": width, "height": 2500})
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        boxes = page.eval_on_selector_all(".label rect, .tag", BOXES)
        assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
        assert all(box["left"] >= 0 and box["right"] <= width for box in boxes)
        lines = page.eval_on_selector_all(".arrow path:first-child", "a => a.map(e => e.outerHTML)")
        assert len(set(lines)) == len(item.relations)
        for link, tip in zip(item.relations, page.eval_on_selector_all(".tip", BOXES), strict=True):
            tags = page.locator(".entity").nth(link.tail).locator(".tag").evaluate_all(BOXES)
            assert any(overlap(tag, tip | {"bottom": tip["bottom"] + 3}) for tag in tags)


def test_the_filter_hides_low_scores_and_hovering_picks_one_relation(page):
    show(page, render(curies(), min_score=0.3, network=False))
    assert page.locator(".arrow").count() == 3
    page.locator("#filter").fill("0.75")
    assert page.locator(".label text").all_text_contents() == ["spouse", "taught in"]
    assert page.inner_text("#shown") == "2 of 4 shown"
    page.locator(".label rect").last.hover()
    assert page.locator(".entity.lit").all_text_contents() == ["PER", "LOC"]


def test_markup_stays_text(page):
    show(page, render(awkward(), title=MARKUP))
    assert page.title() == MARKUP
    assert page.locator("img").count() == 0
    assert page.text_content(".label text") == "+" + MARKUP
    assert MARKUP in "".join(page.locator(".line").all_text_contents())


def test_comparison_marks_each_relation(page, tmp_path):
    write_comparison([(CASES["nested"], ["correct", "missed", "invented"])], tmp_path / "c.html")
    show(page, (tmp_path / "c.html").read_text(encoding="utf-8"))
    assert page.text_content(".label.missed text") == "− has"
    assert page.text_content(".label.invented text") == "✗ is"
    assert page.is_visible("#legend")


def test_a_long_text_is_drawn_as_it_scrolls_into_sight(page):
    text = "Nothing happened on that day. " * 3000 + "Ada met Bob."
    show(page, render(record(text, [("Ada", "P"), ("Bob", "P")], [(0, 1, "met")]), network=False))
    assert page.locator(".label").count() == 0
    page.locator("summary").scroll_into_view_if_needed()
    assert page.text_content(".label text") == "met"
    page.locator("summary").scroll_into_view_if_needed()
    assert page.eval_on_selector_all(".tint", WORDS_UNDER) == ["Ada", "Bob"]
    assert "".join(page.locator(".passage").all_text_contents()).startswith(text)


def test_notebook_frames_fit_their_pages(page):
    page.set_content(render(CASES["twenty"])._repr_html_() + render(awkward())._repr_html_())
    for frame, arrows in zip(page.frames[1:], (20, 1), strict=True):
        frame.wait_for_selector(".label")
        assert frame.locator(".arrow").count() == arrows
        frame.wait_for_function("() => Math.abs(innerHeight - document.body.offsetHeight) < 3")


def test_an_arrow_stays_in_its_evidence(page):
    item = referring()
    pronoun = replace(item, entities=[*item.entities, Entity(29, 32, "_REF", "", "1")])
    show(page, render([item, pronoun], network=False))
    assert page.locator(".stand-in").all_text_contents() == ["Marta Ruiz"]
    for label, tags in enumerate([["LOC", "Marta Ruiz"], ["LOC", "_REF"]]):
        page.locator(".label rect").nth(label).hover()
        assert page.locator(".entity.lit").all_text_contents() == tags


def show_network(page, html):
    page.set_viewport_size({"width": 1200, "height": 800})
    page.set_content(html)
    page.wait_for_selector("#status:not(:empty)")


def click_between(page, *names):
    """Clicks where the ranges of the plot itself put a node, or the middle of two."""
    x, y = page.evaluate(
        """names => {
            const [view] = Bokeh.index.roots, box = view.el.getBoundingClientRect();
            const ends = picture.nodes.filter(node => names.includes(node.name));
            const mean = key => ends.reduce((sum, node) => sum + node[key], 0) / ends.length;
            return [box.left + view.frame.x_scale.compute(mean("x")),
                    box.top + view.frame.y_scale.compute(mean("y"))];
        }""",
        names,
    )
    page.mouse.click(x, y, delay=20)


def test_the_network_is_searched_filtered_clicked_and_zoomed(page):
    def shows(status):
        page.wait_for_selector(f"#status:text-is('{status}')")

    show_network(page, render([*curies(), referring()]))
    shows("5 nodes and 3 facts")
    page.select_option("#label", "spouse")
    shows("2 nodes and 1 fact")
    page.select_option("#label", "")
    page.uncheck("#types label:text('LOC') input")
    shows("2 nodes and 1 fact")
    page.check("#types label:text('LOC') input")
    page.fill("#filter", "0.8")
    shows("4 nodes and 2 facts")
    page.fill("#filter", "0")
    click_between(page, "Pierre Curie")
    shows("Around Pierre Curie: 3 nodes and 2 facts")
    page.fill("#search", "RUÍZ")
    page.press("#search", "Enter")
    shows("Around Marta Ruiz: 2 nodes and 1 fact")
    page.wait_for_timeout(350)  # or it would be a double click
    click_between(page, "Marta Ruiz", "Vigo")
    assert page.text_content("#details q") == "She was born in Vigo."
    page.click("#details :text('document 3')")
    assert "She was" in page.text_content(".found")
    page.click("#whole")
    page.hover("#picture")
    before = page.evaluate("nodes[0].sx - nodes[1].sx")
    page.mouse.wheel(0, -300)
    page.wait_for_function("before => (nodes[0].sx - nodes[1].sx) / before > 1.1", arg=before)


def test_markup_stays_text_in_the_network_of_a_notebook(page):
    page.set_content(render(awkward(), network=True)._repr_html_())
    frame = page.frames[1]
    frame.click("#details button:text-is('=1+1')")
    frame.click("#details p button >> nth=1")
    assert frame.locator("#details h3 button").all_text_contents() == ["=1+1", "+" + MARKUP, MARKUP]
    assert frame.locator("img").count() == 0 and frame.title() == "Relations"
    assert frame.evaluate("picture.named")[0] == "=1+1"


def test_five_thousand_nodes_are_drawn_apart(page):
    pick = random.Random(0).random
    names = [(f"N{number:04}", "THING") for number in range(5000)]
    links = [(number, int(number * pick() ** 3), "r", 1, (0, 9)) for number in range(1, 5000)]
    item = record(". ".join(name for name, _ in names), names, links)
    nodes, edges = build_graph([item], GraphOptions())
    show_network(page, render([]).replace("</body>", network_panel(nodes, edges)))
    assert page.text_content("#status") == "5,000 nodes and 4,999 facts"
    assert 20 < len(page.evaluate("picture.named")) <= 250
    places = page.evaluate("nodes.map(n => [Math.round(n.x / 10), Math.round(n.y / 10)].join())")
    assert len(set(places)) > 4800
    page.fill("#search", "N4999")
    page.press("#search", "Enter")
    assert page.text_content("#status") == "Around N4999: 2 nodes and 1 fact"
