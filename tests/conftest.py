import logging
import os
import shutil
import signal
import sys
from contextlib import contextmanager

import pytest
import structlog
from hypothesis import HealthCheck, settings

from config.secrets import Secrets
from storage.database import Database
from tests.support.clock import SkippingClock
from tests.support.database import migrated
from tests.support.loopback import WATCHED, foreign_host
from tests.support.postgres import migrated_template, new_database
from tests.support.statements import compile_each_statement_once

pytest_plugins = ["tests.support.collecting"]

compile_each_statement_once()
# By default structlog draws each traceback with all its variables, which takes seconds.
structlog.configure(
    processors=[structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)]
)
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

MEMORY = "/dev/shm"
POSTGRES_URL = os.environ.get("TEST_POSTGRES_URL")

for name in list(os.environ):
    is_ours = name.startswith("FOOTNOTES_") or name.removesuffix("_FILE") in Secrets.names()
    if is_ours or name.upper() in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
        del os.environ[name]

# A shell's background job ignores Ctrl-C, and so would every command that a test starts and interrupts.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def stay_on_loopback(event, arguments):
    """A test that would reach another host fails before the lookup or the connection is made."""
    if event in WATCHED and (host := foreign_host(event, arguments)):
        pytest.fail(f"a test tried to reach {host}")


sys.addaudithook(stay_on_loopback)


def pytest_configure():
    """Each commit waits for the disk, so tests keep their folders in memory where there is room."""
    if os.access(MEMORY, os.W_OK) and shutil.disk_usage(MEMORY).free > 2 * 2**30:
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY)


def pytest_runtest_setup(item):
    if item.get_closest_marker("thorough") and not os.environ.get("TEST_THOROUGH"):
        pytest.skip("a thorough test; set TEST_THOROUGH=1")


def pytest_xdist_auto_num_workers():
    """Two more than there are cores, since a third of the time is spent waiting."""
    return (os.cpu_count() or 1) + 2


@pytest.fixture
def restored_logging():
    """For a test that configures the logs as the product does."""
    handlers, level, config = logging.root.handlers[:], logging.root.level, structlog.get_config()
    yield
    logging.root.handlers[:] = handlers
    logging.root.setLevel(level)
    structlog.configure(**config)


@pytest.fixture
def clock():
    return SkippingClock()


@pytest.fixture
async def db(tmp_path, clock):
    async with Database.open(migrated(tmp_path / "footnotes.db"), clock) as database:
        yield database


def postgres_server():
    if not POSTGRES_URL:
        pytest.skip("set TEST_POSTGRES_URL to a PostgreSQL server on which the tests may create databases")
    return POSTGRES_URL


@pytest.fixture(scope="session")
def postgres_template():
    with migrated_template(postgres_server()) as name:
        yield name


@pytest.fixture(params=["sqlite", "postgres"])
def database_location(request, tmp_path):
    if request.param == "sqlite":
        yield migrated(tmp_path / "footnotes.db")
    else:
        with new_database(postgres_server(), request.getfixturevalue("postgres_template")) as url:
            yield url


@pytest.fixture
async def either_db(database_location, clock):
    """The test runs once on SQLite and once on PostgreSQL."""
    async with Database.open(database_location, clock) as database:
        yield database


@contextmanager
def empty_postgres_database():
    with new_database(postgres_server()) as url:
        yield url
