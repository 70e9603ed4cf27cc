from tests.support.gateway import ADMIN_TOKEN


async def test_the_admin_token_signs_in(start, visit):
    visitor = await visit(await start(), None)
    assert (await visitor.get("/")).url.path == "/panel/sign-in"
    refused = await visitor.post("/panel/sign-in", {"token": "a guess"})
    assert (refused.status, b"a guess" in refused.body) == (401, False)
    assert (await visitor.post("/panel/sign-in", {"token": ADMIN_TOKEN})).url.path == "/panel/"
