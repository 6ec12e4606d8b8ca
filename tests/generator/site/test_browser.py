"""This project's own site, under a sub-path, in headless Chromium."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.generator.pages import broken_links
from tests.generator.site.prose import PROSE
from tests.workspace import REPOSITORY, Workspace

pytest.importorskip("zensical")
playwright = pytest.importorskip("playwright.sync_api")

CHROMIUM = shutil.which("chromium")
QUIET = [
    *("--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-quic", "--no-first-run"),
]

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on the PATH"),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = tmp_path_factory.mktemp("www") / "sub" / "path"
    run = Workspace(REPOSITORY).run("docs", "build", "--site", site)
    assert run.status == 0, run.output
    return site, run


@pytest.fixture(scope="module")
def address(built):
    handler = partial(SimpleHTTPRequestHandler, directory=built[0].parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/sub/path/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, address):
    """Fails its test on a console error, a failed load or an outside request."""
    faults = []

    def guard(route):
        if route.request.url.startswith((address, "file:")):
            route.continue_()
        else:
            faults.append(f"outside request: {route.request.url}")
            route.abort()

    with browser.new_context() as context:
        context.route("**/*", guard)
        context.on("console", lambda m: m.type == "error" and faults.append(m.text))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("response", lambda r: r.status >= 400 and faults.append(r.url))
        yield context.new_page()
    assert faults == []


def test_no_link_is_broken(built):
    site, run = built
    assert "dead-link" not in run.output
    assert broken_links(site) == []


def test_search_leads_to_an_op(page, address):
    page.goto(address, wait_until="networkidle")
    page.click(".md-search__button")
    page.get_by_role("combobox", name="Search").fill("epsilon")
    page.locator('[role=option][href*="/FusedBatchNormV2/"]').first.click()
    page.wait_for_url(f"{address}reference/FusedBatchNormV2/**")
    playwright.expect(page.locator("h1")).to_have_text("FusedBatchNormV2")
    page.locator('article a[href="#attr-data_format"]').click()
    playwright.expect(page.locator("#dataformat")).to_be_in_viewport()


def test_the_theme_follows_the_system_and_the_switch(page, address):
    page.emulate_media(color_scheme="dark")
    page.goto(address)
    body = playwright.expect(page.locator("body"))
    body.to_have_attribute("data-md-color-scheme", "slate")
    page.get_by_title("Switch to light mode").click()
    body.to_have_attribute("data-md-color-scheme", "default")


@pytest.mark.parametrize(
    "path", ["", "FusedBatchNormV2", "RandomShuffleQueueV2", "kernel-support"]
)
def test_pages_fit_a_phone(page, address, path):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{address}reference/{path}/" if path else address)
    too_wide = """[document.documentElement, ...document.querySelectorAll("table")]
        .filter(element => element.scrollWidth > 375).length"""
    assert page.evaluate(too_wide) == 0


def search(page, query):
    page.click(".md-search__button")
    page.get_by_role("combobox", name="Search").fill(query)
    page.get_by_role("option").first.wait_for()
    return page.locator("[role=option] strong").all_inner_texts()


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("FusedBatchNorm", "FusedBatchNorm"),
        ("no_op", "NoOp"),
        ("ops.add(", "Add"),
        ("BatchNorm", "FusedBatchNorm"),
        ("ShuffleQueue", "RandomShuffleQueue"),
        ("shuffle queue v2", "RandomShuffleQueueV2"),
    ],
)
def test_the_best_name_comes_first_and_once(page, address, query, first):
    page.goto(address)
    titles = search(page, query)
    assert titles[0] == first and len(set(titles)) == len(titles)
    assert "►" not in page.get_by_role("listbox").inner_text()


def test_it_works_from_disk(page, built):
    page.goto((built[0] / "index.html").as_uri())
    search(page, "relu6")
    assert "relu6" in page.get_by_role("option").first.inner_text()
    page.keyboard.press("Enter")
    playwright.expect(page.locator("h1")).to_have_text("Relu6")
    page.locator("article").get_by_role("link", name="every node").click()
    playwright.expect(page.locator("#graph-nodes")).to_be_in_viewport()


def test_the_page_for_a_wrong_address_leads_home(browser, address, built):
    with browser.new_context() as context:
        page = context.new_page()
        page.route(
            "**/no/such/", lambda r: r.fulfill(status=404, path=built[0] / "404.html")
        )
        page.goto(f"{address}no/such/")
        playwright.expect(page.locator("a")).to_have_attribute(
            "href", f"{address}index.html"
        )


def test_a_phone_shows_code_and_names_whole(page, address):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{address}reference/FusedBatchNormGradV3/")
    page.locator(".md-code__nav").first.wait_for()
    assert page.evaluate("""[...document.querySelectorAll("pre > code")].every(code => {
        const button = code.parentNode.querySelector(".md-code__nav");
        const isClear = button.getBoundingClientRect().bottom <= code.getBoundingClientRect().top;
        return isClear && parseFloat(getComputedStyle(code).fontSize) >= 12;
    })""")
    split = page.evaluate("""[...document.querySelectorAll("td code")]
        .filter(code => /^[\\w.]+$/.test(code.innerText) && code.getClientRects().length > 1)
        .map(code => code.innerText)""")
    assert split == []


@pytest.fixture(scope="module")
def prose_site(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("prose"))
    for number, (source, _, _) in enumerate(PROSE):
        spec = {"name": f"Op{number}", "description": source}
        workspace.write(f"specs/{number}.yaml", json.dumps(spec).encode())
    workspace.generate()
    assert workspace.run("docs", "build").status == 0
    return workspace.root / "site"


@pytest.mark.parametrize("number", range(len(PROSE)))
def test_prose_keeps_its_meaning(page, prose_site, number):
    _, selector, text = PROSE[number]
    page.goto((prose_site / f"Op{number}/index.html").as_uri())
    shown = page.locator(f"article {selector}").evaluate_all(
        "all => all.map(each => each.innerText ?? each.textContent)"
    )
    assert any(text in each for each in shown), shown
