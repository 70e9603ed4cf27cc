import pytest

from tests.fakes.models import FakeOpenAI
from tests.research.with_models.rig import studio_at


@pytest.fixture
async def studio(desk, tmp_path):
    async with FakeOpenAI() as model, studio_at(desk, model, tmp_path) as studio:
        yield studio
