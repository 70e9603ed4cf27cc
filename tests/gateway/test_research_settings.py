"""What the settings mean for a run, seen through a whole gateway."""

import aiohttp

from tests.support.gateway import ADMIN_TOKEN


async def test_extraction_keeps_to_its_settings(start):
    gateway = await start(file="acquisition = { extraction_seconds = 600, extraction_at_once = 7 }")
    assert gateway.app.extractor.limits == {"seconds": 600, "at_once": 7}


async def test_a_program_is_told_which_remote_endpoint_will_see_a_library(start, stack):
    # Only the writer is remote, and the run stops at its plan, so that endpoint is never called.
    gateway = await start(
        file="""
        endpoints.far.base_url = "https://models.invalid/v1"
        models.writer = "far/large"
        prices."far/large" = { input = 1, output = 2 }
        """
    )
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    api = await stack.enter_async_context(aiohttp.ClientSession(f"{gateway.url}/api/v1/", headers=headers))
    asked = {"question": "How do I make a backup?", "library": "manual", "plan_gate": True}
    run = await (await api.post("runs", json=asked)).json()
    assert run["remarks"] == ["Excerpts of your files will be sent to: far."]
