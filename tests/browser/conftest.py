import shutil
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from tests.browser.phone import LISTEN

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def browser(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(playwright, browser, server):
    """Opens the page on a phone, and fails the test if a script on it throws.

    `flags` start a browser of their own, for a fake camera or microphone."""
    opened, errors = [], []

    def open_page(flags=(), before="", url=server.url, **options):
        own = flags and playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        phone = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "service_workers": "block"}
        context = (own or browser).new_context(**phone | options)
        opened.append(own or context)
        context.add_init_script(LISTEN + before)
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.goto(url)
        return page

    yield open_page
    for each in opened:
        each.close()
    assert errors == []


@pytest.fixture
def serve_alone(make_app):
    """The web part with no worker behind it."""
    servers = []

    def serve(**settings):
        servers.append(make_server("127.0.0.1", 0, make_app(**settings), threaded=True))
        Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].port}"

    yield serve
    for server in servers:
        server.shutdown()
