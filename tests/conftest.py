import os

import pytest

from mock_server import serve  # noqa: F401


@pytest.fixture
def postgres_url():
    url = os.environ.get("FIVESTEPS_POSTGRES_URL")
    if not url:
        pytest.skip("FIVESTEPS_POSTGRES_URL names no PostgreSQL server")
    return url
