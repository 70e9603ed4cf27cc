"""The providers' own clients are an independent check of the wire formats that the fakes speak."""

import pytest

from tests.fakes.models import Error, FakeAnthropic, FakeOpenAI, Reply

REPLY = Reply("The tide rises.", reasoning="Hm.", usage=(9, 4))
REQUEST = {"model": "model", "max_tokens": 99, "messages": [{"role": "user", "content": "Tides?"}]}


async def test_openais_sdk_accepts_replies_streams_and_errors():
    import openai

    async with (
        FakeOpenAI(REPLY, key="key") as fake,
        openai.AsyncOpenAI(
            base_url=fake.url, api_key="key", max_retries=0, _strict_response_validation=True
        ) as client,
    ):
        whole = await client.chat.completions.create(**REQUEST)
        async with client.chat.completions.stream(
            **REQUEST, stream_options={"include_usage": True}
        ) as stream:
            streamed = await stream.get_final_completion()
        for each in (whole, streamed):
            assert (each.choices[0].message.content, each.choices[0].finish_reason) == (REPLY.text, "stop")
            assert (each.usage.prompt_tokens, each.usage.completion_tokens) == REPLY.usage

        fake.script = Error("no_credit")
        with pytest.raises(openai.RateLimitError) as raised:
            await client.chat.completions.create(**REQUEST)
        assert raised.value.code == "insufficient_quota"

        fake.script = Reply("The", Error("server"))
        with pytest.raises(openai.APIError, match="The server had an error"):
            _ = [chunk async for chunk in await client.chat.completions.create(**REQUEST, stream=True)]


@pytest.mark.thorough
async def test_anthropics_sdk_accepts_replies_streams_and_errors():
    import anthropic

    async with (
        FakeAnthropic(REPLY, key="key") as fake,
        anthropic.AsyncAnthropic(
            base_url=fake.origin, api_key="key", max_retries=0, _strict_response_validation=True
        ) as client,
    ):
        whole = await client.messages.create(**REQUEST)
        async with client.messages.stream(**REQUEST) as stream:
            streamed = await stream.get_final_message()
        for each in (whole, streamed):
            assert (each.content[0].thinking, each.content[1].text, each.stop_reason) == (
                "Hm.",
                REPLY.text,
                "end_turn",
            )
            assert (each.usage.input_tokens, each.usage.output_tokens) == REPLY.usage

        fake.script = Error("no_credit")
        with pytest.raises(anthropic.BadRequestError, match="credit balance"):
            await client.messages.create(**REQUEST)

        fake.script = Reply("The", Error("server"))
        with pytest.raises(anthropic.APIStatusError, match="Overloaded"):
            _ = [event async for event in await client.messages.create(**REQUEST, stream=True)]
