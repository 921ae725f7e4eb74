import os
import time
from contextlib import ExitStack

import pytest
from redis import Redis

from app.embedded_redis import embedded_redis
from app.web import create_app
from benchmarks.server import Client, serving
from model.settings import Settings


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keeps the developer's own settings, data and Redis out of the tests."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SEESAY_") or name == "REDIS_URL"]:
            patch.delenv(name)
        patch.setenv("SEESAY_HOME", str(folder))
        yield folder


@pytest.fixture(scope="session")
def server():
    """The whole service, as `make run` starts it."""
    with serving(SEESAY_RATE_LIMIT="off") as started:
        yield started


@pytest.fixture(scope="session")
def glance_server():
    with serving(["--no-study"], SEESAY_RATE_LIMIT="off") as started:
        yield started


@pytest.fixture(scope="session")
def study():
    from model.study.study import Study

    return Study(Settings())


@pytest.fixture
def client(server):
    with Client(server.url) as opened:
        yield opened


@pytest.fixture
def redis_url():
    with embedded_redis() as (_, url):
        yield url


@pytest.fixture
def redis(redis_url):
    with Redis.from_url(redis_url) as connection:
        yield connection


@pytest.fixture
def make_app(redis_url):
    """The web part on its own Redis, with no worker."""
    with ExitStack() as stack:

        def make(**settings):
            app = create_app(Settings(redis_url=redis_url, **{"access": "open"} | settings))
            stack.callback(app.extensions["seesay"].close)
            return app

        yield make


@pytest.fixture
def eventually():
    def wait(condition):
        for _ in range(1200):
            if found := condition():
                return found
            time.sleep(0.05)
        pytest.fail("It never happened.")

    return wait
