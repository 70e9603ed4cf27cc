"""SQLAlchemy compiles a statement once for each engine, and each test has engines of its own."""

from sqlalchemy import Engine
from sqlalchemy.util import LRUCache


class _ForEveryEngine(LRUCache):
    """A key begins with an engine's dialect. Here its class stands for it."""

    def get(self, key, default=None):
        return super().get((type(key[0]), *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((type(key[0]), *key[1:]), compiled)


def compile_each_statement_once():
    shared = {"compiled_cache": _ForEveryEngine(5000)}
    Engine._execution_options = Engine._execution_options.union(shared)
