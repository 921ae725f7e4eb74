import pytest

from worker import glance, jobs


@pytest.fixture
def line(redis_url, monkeypatch):
    """The one that jobs in this process use."""
    monkeypatch.setenv("REDIS_URL", redis_url)
    jobs.line.cache_clear()
    glance.follower.cache_clear()
    return jobs.line()


@pytest.fixture
def store(line):
    return line.store
