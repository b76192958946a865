import pytest

from tests.support.browsing import press
from tests.support.reviewing import cast


@pytest.fixture
def begin(page, live_server):
    """Opens a reviewer's link, and goes to their first question."""

    def run(study, who=0, tab=page):
        tab.goto(live_server.url + cast(study)[who].link)
        press(tab, "Enter", then="question")

    return run
