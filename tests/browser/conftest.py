import pytest

from tests.browser.driver import Visit
from tests.helpers import app_server, file_server


@pytest.fixture(scope="session")
def mirror():
    """The files that the app's downloads find; tests add to it."""
    return {}


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return str(tmp_path_factory.mktemp("server"))


@pytest.fixture(scope="session")
def server(mirror, home):
    with (
        file_server(mirror) as (examples, _),
        app_server(TAXALOOM_HOME=home, TAXALOOM_EXAMPLES_URL=examples) as running,
    ):
        yield running


@pytest.fixture
def server_home(home, monkeypatch):
    """Let the test find the server's projects."""
    monkeypatch.setenv("TAXALOOM_HOME", home)


@pytest.fixture
def visit(browser, server):
    visit = Visit(browser, server[0])
    yield visit
    errors = visit.page.locator(".shiny-output-error, #shiny-disconnected-overlay").count()
    visit.page.close()
    assert (visit.problems, errors) == ([], 0)


@pytest.fixture
def saved(tmp_path):
    """Save data frames or texts as CSV files named after the keywords, and return their paths."""

    def save(**files):
        for name, file in files.items():
            text = file if isinstance(file, str) else file.to_csv()
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8", newline="")
        return [tmp_path / f"{name}.csv" for name in files]

    return save
