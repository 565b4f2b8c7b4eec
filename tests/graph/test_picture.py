import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MARKUP = "</script><img src=x onerror=alert(1)>{{data}}"


@pytest.fixture
def opened():
    """Open a page in headless Chromium. It may ask for nothing else, and raise no error or dialog."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    trouble = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:

        def opened(file):
            page = browser.new_page(offline=True)
            for event in ("pageerror", "dialog"):
                page.on(event, lambda what: trouble.append(what))
            page.on(
                "request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url)
            )
            page.goto(f"file://{file}")
            return page

        yield opened
    assert trouble == []


def drawn(page):
    page.wait_for_selector("body[data-drawn]")
    return {node["label"]: node for node in page.evaluate("network.body.data.nodes.get()")}


def click(page, node):
    at = page.evaluate("id => network.canvasToDOM(network.getPosition(id))", node["id"])
    page.click("#graph", position=at)


def test_colour_click_search_and_news_with_text_that_stays_text(make, write, opened, tmp_path):
    vault = make(
        {"work/Harbor.md": "Harbor is led by Mara Lind.", "life/x.md": f"---\ntitle: '{MARKUP}'\n---\n[[Harbor]]"}
    )
    vault.sleep()
    write({"work/Mara Lind.md": "Mara Lind lives in Bergen."})
    vault.sleep()
    page = opened(vault.graph_view(file=tmp_path / "g.html").file)
    nodes = drawn(page)
    assert len({node["color"]["background"] for node in nodes.values()}) == 3
    click(page, nodes["Mara Lind"])
    facts = page.locator("#panel li:has(q)").all_inner_texts()
    assert [("new" in fact, fact.split()[-1]) for fact in facts] == [(True, "Lind.md:1"), (False, "work/Harbor.md:1")]
    page.fill("#search", "onerror")
    page.press("#search", "Enter")
    assert page.inner_text("#panel h2") == MARKUP and page.locator("img").count() == 0
    page.click("#news")
    assert page.locator("#panel li").all_inner_texts() == ["Mara Lind", "Bergen"]


def test_a_large_vault_opens_on_its_clusters_or_on_a_neighbourhood(make, opened, tmp_path):
    vault = make({f"{group}{n}.md": f"[[{group}0]]" for group in "abcd" for n in range(25)})
    page = opened(vault.graph_view(file=tmp_path / "g.html").file)
    clusters = list(drawn(page).values())
    click(page, clusters[0])
    assert (len(clusters), len(drawn(page))) == (4, 25)
    assert {label[0] for label in drawn(opened(vault.graph_view("b3", tmp_path / "g.html").file))} == {"b"}


def test_it_overwrites_only_its_own_page(crag, write):
    write({"a.md": "kiln", "mine.html": "mine"})
    assert [crag("graph", "view", *out).code for out in ([], [], ["-o", "mine.html"], ["-o", "b.md"], ["nobody"])] == [
        0,
        0,
        1,
        1,
        1,
    ]
