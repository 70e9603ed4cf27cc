from tests.fakes.models import FakeOpenAI, in_turn
from tests.fakes.models.sensible import sensible_except
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import article
from tests.gateway.talking import ANSWER, QUESTION, next_result


async def test_a_short_question_in_a_direct_message_gets_the_tool_loop(start, stack, slack, site):
    site.serve("/coast", article("The coast", "Sailors steer by the Tarn lighthouse."))
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = [result(site.url(path), "The Tarn lighthouse") for path in ("/tarn", "/coast")]
    turns = in_turn({"tool": "read", "id": "r2"}, {"tool": "read", "id": "r1"}, {"tool": "conclude"})
    model = await stack.enter_async_context(FakeOpenAI(sensible_except(Move=turns)))
    file = (
        f'[endpoints.fake]\nbase_url = "{model.endpoint()["base_url"]}"\n[models]\ndefault = "fake/model"\n'
    )
    await start(slack, searxng=searxng, file=file)

    answer = await next_result(slack, slack.say(QUESTION, chat=slack.direct))

    assert ANSWER in answer.text
    assert answer.links[0].url.startswith(site.url("/tarn"))
    assert site.pages == ["/coast", "/tarn"]
