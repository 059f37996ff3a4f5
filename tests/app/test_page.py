"""The page in a real browser, against a real `crossfoot serve`."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pymupdf
import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=120_000)


@contextmanager
def serving(command, library, **environment):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [command, "serve", "--port", str(port), "--library", library],
        cwd=library.parent,
        env=os.environ | environment,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert any("Crossfoot is at" in line for line in server.stderr)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def url(command, tmp_path_factory):
    with serving(command, tmp_path_factory.mktemp("served") / "library") as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, url):
    """A new visitor, whose browser must ask for nothing but the app's own address."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(url)
    expect(page.locator("#status p").first).to_be_visible()
    yield page
    page.close()
    assert [it for it in requested if not it.startswith((url, "data:", "blob:"))] == []


def upload(page, *paths):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add reports").click()
    chooser.value.set_files(paths)


def ask(page, question):
    replies = page.get_by_test_id("bot")
    before = replies.count()
    page.get_by_placeholder("What were total assets").fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(replies).to_have_count(before + 1)
    return replies.last


def marked_text(page, report, number):
    """What the PDF prints under the mark, by where the browser draws the two."""
    expect(page.locator("#viewer .caption")).to_have_text(f"{report.name}, page {number}")
    expect(page.locator("#viewer .mark")).to_be_in_viewport()
    mark, sheet = (page.locator(f"#viewer {it}").bounding_box() for it in (".mark", "img"))
    with pymupdf.open(report) as pdf:
        scale = pdf[number - 1].rect.width / sheet["width"]
        x, y = mark["x"] - sheet["x"], mark["y"] - sheet["y"]
        box = pymupdf.Rect(x, y, x + mark["width"], y + mark["height"]) * scale
        words = pdf[number - 1].get_text("words")
    return [word[4] for word in words if box.contains(pymupdf.Rect(word[:4]) + (1, 3, -1, -3))]  # noqa: RUF005


def status(url, **headers):
    try:
        return build_opener(ProxyHandler({})).open(Request(url, headers=headers)).status
    except HTTPError as error:
        return error.code


def test_upload_ask_and_see_the_cited_cell(page, english_report):
    upload(page, english_report)
    expect(page.locator("#status")).to_contain_text(f"Added {english_report.name}")
    first = "What were Quillmere's total assets at the end of 2024?"
    expect(ask(page, first)).to_contain_text("$434,496 thousand")
    assert marked_text(page, english_report, 3) == ["$", "434,496"]

    expect(ask(page, "Quillmere R&D in 2023")).to_contain_text("$48,582 thousand")
    assert marked_text(page, english_report, 2) == ["48,582"]
    page.get_by_test_id("bot").first.click()
    assert marked_text(page, english_report, 3) == ["$", "434,496"]
    expect(ask(page, "Quillmere total assets in 2030")).to_contain_text("Not found")


def test_a_bad_file_is_named_and_the_good_one_beside_it_is_added(page, bad_files, chinese_report):
    upload(page, bad_files["truncated.pdf"][0], chinese_report)
    expect(page.locator("#status .failure")).to_contain_text("truncated.pdf is cut short")
    expect(ask(page, "翎泽仪器2024年的营业收入是多少？")).to_contain_text("560,636,685.50元")
    assert marked_text(page, chinese_report, 3) == ["560,636,685.50"]


def test_markup_in_a_document_stays_text(page, tmp_path):
    markup = "<img src=x onerror=document.title=1> ![a](/b.png) $$x$$ ${document.title=2} {{value}}"
    note = tmp_path / "<b>note.txt"
    note.write_text(f"The zebra crossing says {markup} in paint.")
    upload(page, note)
    expect(page.locator("#status")).to_contain_text(re.compile("Added .*note.txt"))
    ask(page, f"Is the zebra crossing {markup}?")
    expect(page.locator("#viewer blockquote")).to_contain_text(markup)
    expect(page.get_by_test_id("user")).to_contain_text(markup)
    assert page.locator("#chat .message img, #viewer img, #status b").count() == 0
    assert page.title() == "Crossfoot"


def test_other_sites_are_refused(url):
    assert status(url) == 200
    assert status(url, Host="other.invalid") == 403
    assert status(url, Origin="http://other.invalid") == 403


def test_a_port_in_use_gets_one_line(crossfoot, url):
    done = crossfoot("serve", "--port", url.split(":")[-1].strip("/"))
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


def test_the_network_needs_a_password(crossfoot):
    done = crossfoot("serve", "--host", "127.0.0.2")
    assert done.returncode == 1
    assert "CROSSFOOT_PASSWORD" in done.stderr


def test_a_password_covers_the_page(command, tmp_path):
    with serving(command, tmp_path / "library", CROSSFOOT_PASSWORD="sesame") as url:
        assert status(f"{url}config") == 401
