from itertools import count

import pytest

from tests.widgets.reviewing.user import User
from tools.workflows import Workflow


@pytest.fixture
def open_widget():
    """Gives a function that opens a widget on a report. It does not learn unless asked to."""
    numbers = count(1)
    with Workflow() as workflow:

        def open_(report, **settings):
            title = f"Review {next(numbers)}"
            return User(workflow, report, title, **{"learn": False, **settings})

        open_.workflow = workflow
        yield open_
