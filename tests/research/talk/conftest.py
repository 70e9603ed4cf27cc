from tests.research.with_models.conftest import studio  # noqa: F401
