"""A plugin that makes collection cheap, which every worker of a parallel run does in full."""

import fcntl
import gc
import os
import zlib
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import strategies as st


@contextmanager
def _one_worker_at_a_time(config, work):
    """In a new clone the first fills the caches for the rest: bytecode, assertions and Hypothesis's."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        yield
        return
    of_the_run = Path(config.option.basetemp).parent
    with (of_the_run / f"{zlib.crc32(work.encode())}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    with _one_worker_at_a_time(collector.config, collector.nodeid):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config):
    with _one_worker_at_a_time(config, "hypothesis"):
        st.text().validate()  # makes its tables of Unicode
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Importing makes no garbage. Looking for some, then and later, would be a tenth of the suite's time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()
