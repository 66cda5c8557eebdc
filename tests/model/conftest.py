import pytest

import lendwood
from tests.panels import firms


@pytest.fixture(scope="session")
def model():
    return lendwood.train(firms(), risky=1)
