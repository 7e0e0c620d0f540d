import pytest
from playwright.sync_api import expect

from tests.browser.driving import PATIENCE_MS, chromium, new_page

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test if a script raised, or if anything was asked of another host."""
    page = new_page(browser)
    yield page
    page.close()
    assert page.errors == []
    assert [a for a in page.addresses if not a.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []
