"""Libraries, projects and memory through a whole gateway."""

from tests.gateway.talking import ANSWER, QUESTION, next_result, told
from tests.gateway.test_chat import NOTES


async def add_site(chat, site, **who):
    await chat.command(f"/footnotes library add docs {site.url('/tarn')} pages:5", **who)
    return await chat.message_with("holds one file")


async def test_a_site_is_added_searched_and_asked(start, chat, site):
    await start(chat)
    await add_site(chat, site)
    site.requests.clear()

    await chat.command("/footnotes library search Docs paraffin")
    await chat.message_with("burned paraffin until 1952")
    result = await next_result(chat, chat.command(f"/research brief {QUESTION} in:docs"))
    assert ANSWER in result.text
    assert site.requests == []


async def test_a_library_begun_in_private_does_not_exist_elsewhere_until_it_is_shared(start, slack):
    await start(slack)
    await slack.say("/footnotes library add harbour", chat=slack.private, files=[NOTES])
    assert "Only named channels" in (await slack.message_with("holds one file")).text

    assert "harbour" not in (await told(slack, "/footnotes library", user=slack.person(1))).text
    for who in (slack.member, slack.admin):
        refusal = await told(slack, "/research in:harbour How many berths has it?", user=who)
        assert "There is no library named" in refusal.text
    assert "harbour" not in (await told(slack, "/footnotes library search harbor berths")).text

    assert "Only 2 channels" in (await told(slack, "/footnotes library limit harbour also here")).text
    result = await next_result(
        slack, slack.command("/research brief How many berths has the harbour? in:harbour")
    )
    assert NOTES.name in result.text


async def test_only_its_creator_or_an_admin_changes_a_library(start, slack, site):
    await start(slack)
    await add_site(slack, site)
    for words in (f"add docs {site.url('/tarn')}", "refresh docs", "limit docs here", "remove docs"):
        assert (
            "Only its creator"
            in (await told(slack, f"/footnotes library {words}", user=slack.person(1))).text
        )
    assert "is removed" in (await told(slack, "/footnotes library remove docs", user=slack.admin)).text


async def test_a_wrong_command_is_told_the_right_one(start, slack, tmp_path):
    await start(slack)
    mends = {
        f"add docs {tmp_path}": "Folders are added from the command line",
        "add ../docs https://127.0.0.1/": "cannot name a library",
        "add manual https://127.0.0.1/": "built in",
        "add docs https://127.0.0.1/ pages:5001": "1 to 5,000 pages",
        "serch docs tides": "Did you mean search?",
        "search manaul tides": "Did you mean manual?",
        "search manual": "Say where to look",
    }
    for words, mend in mends.items():
        assert mend in (await told(slack, f"/footnotes library {words}")).text.replace("`", "")


async def test_a_project_sends_its_channels_questions_to_its_library(start, slack, site):
    await start(slack)
    await add_site(slack, site)
    assert "admin" in (await told(slack, "/footnotes project library:docs")).text
    await told(slack, "/footnotes project library:docs depth:brief", user=slack.admin)
    assert "library:docs" in (await told(slack, "/footnotes project")).text
    assert ANSWER in (await next_result(slack, slack.command(f"/research {QUESTION}"))).text
