"""Watches of sites, runs and crawls, on a whole gateway."""

import re
import shutil

import pytest
from sqlalchemy import func, select

from storage.runs import queries
from storage.runs.tables import files as run_files
from tests.fakes.site import Site, article
from tests.gateway.talking import ANSWER, QUESTION, files, held_run, next_result, run_id, told
from tests.gateway.watching import QUICKLY, Bot, opener, text_of, watch_id
from tests.support.gateway import in_process
from tests.support.shared_data import sqlite_doc
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough


@pytest.fixture
def open_bot(start, clock):
    return opener(start, clock)


def page(site, path, *paragraphs, links=()):
    title = path.strip("/").rpartition("/")[2].title()
    listed = " ".join(f'<a href="{link}">the page at {link}</a>' for link in links)
    body = article(title, *paragraphs or [f"This page tells all about {title}, and nothing else."], listed)
    site.serve(path, body, headers={"ETag": f'"{hash(body)}"'})


@pytest.fixture
def docs(site):
    page(site, "/docs/", links=["/docs/tides", "/docs/winds", "/tarn"])
    page(site, "/docs/tides", "The tide rises twice in each day.")
    page(site, "/docs/winds")
    return site


@pytest.fixture
async def sqlite_site(stack, tmp_path):
    """A few of the real pages, under a front page that links to them."""
    folder = tmp_path / "site"
    folder.mkdir()
    names = ["zeroconf.html", "serverless.html", "onefile.html", "transactional.html"]
    for name in names:
        # Their links to the pages that are left out would cost a request each.
        (folder / name).write_text((sqlite_doc() / name).read_text().replace("href=", "rel="))
    links = [f'<a href="{name}">Read {name}</a>' for name in [*names, "selfcontained.html"]]
    (folder / "index.html").write_text(article("SQLite", "What makes SQLite different from others.", *links))
    return await stack.enter_async_context(Site(folder))


async def test_one_discord_channel_crawls_into_a_library_while_another_watches(fake, open_bot, sqlite_site):
    discord = await fake("discord")
    bot = await open_bot(discord)
    await told(discord, "/watch crawls", chat=discord.private, user=discord.person(1))
    sqlite_site.hold("/transactional.html")

    await told(discord, f"/crawl {sqlite_site.url('/')} into:sqlite")

    watched = await discord.message_with("4 done, 2 queued, 0 failed", discord.private)
    sqlite_site.release()
    await bot.settled()
    assert "Done · 5 done, 0 queued, 1 failed" in watched.text
    for place in (discord.public, discord.private):
        assert "in the library sqlite" in text_of(discord.messages(place))
        assert b"serverless.html" in files(discord, place)[0].content
    requests = len(sqlite_site.requests)
    answer = await next_result(
        discord,
        discord.command("/research brief Does SQLite need to be installed before it is used? in:sqlite"),
    )
    assert "does not need to be" in answer.text
    assert answer.links[0].url.startswith(sqlite_site.url("/zeroconf.html"))
    assert len(sqlite_site.requests) == requests


async def test_a_discord_channel_hears_exactly_what_changed_on_a_site(fake, open_bot, sqlite_site):
    def edit(name, old, new):
        before = (sqlite_site.folder / name).read_text()
        assert old in before
        (sqlite_site.folder / name).write_text(before.replace(old, new))

    discord, folder = await fake("discord"), sqlite_site.folder
    bot = await open_bot(discord)
    edit("index.html", "</main>", "<p>This page was last modified on 2022-01-08 05:02:57 UTC</p></main>")
    await told(discord, f"/watch site {sqlite_site.url('/')} every:6h")
    await bot.settled()
    [baseline] = discord.messages(discord.public)
    assert "Watching 5 of 5 pages." in baseline.text

    edit("index.html", "2022-01-08 05:02:57", "2027-02-09 11:00:00")
    assert await bot.posts_after(discord, hours=6) == []
    sqlite_site.folder = None
    assert await bot.posts_after(discord, hours=6) == []
    sqlite_site.folder = folder
    assert await bot.posts_after(discord, hours=6) == []

    shutil.copy(sqlite_doc() / "selfcontained.html", folder)
    edit("selfcontained.html", "href=", "rel=")
    (folder / "onefile.html").unlink()
    edit("zeroconf.html", "SQLite just works.", "SQLite mostly works.")
    posted = await bot.posts_after(discord, hours=6)

    [news] = [message for message in posted if message.text.strip("… ") and not message.files]
    assert "1 added, 1 changed, 1 removed." in news.text
    assert re.findall(r"(Added|Changed|Removed): (\S+)", news.text) == [
        ("Removed", "/onefile.html"),
        ("Added", "SQLite"),
        ("Changed", "Zero-Configuration"),
    ]
    assert [link.url for link in news.links] == [
        sqlite_site.url(f"/{n}.html") for n in ("selfcontained", "zeroconf")
    ]
    assert "- SQLite just works. + SQLite mostly works." in news.text
    [diff] = files(discord, discord.public)
    assert b"\n-SQLite just works.\n+SQLite mostly works.\n" in diff.content
    assert await bot.posts_after(discord, hours=6) == []


async def test_many_changes_are_one_message_of_ten_pages_and_one_alert(fake, open_bot, site):
    def publish(word):
        for n, path in enumerate(paths):
            page(site, path, f"Part {n} is {word}. " + "It says *much* more, @everyone. " * 12)

    chat = await fake("discord")  # its messages are the smallest
    paths = [f"/docs/a_page_with_a_long_name_{letter}" for letter in "abcdefghijkl"]
    page(site, "/docs/", links=paths)
    publish("old")
    routes = "".join(
        f'[[routes]]\nname = "r{n}"\nto = "{to}"\nevents = ["watch.*"]\n'
        for n, to in enumerate([chat.public, chat.private])
    )
    bot = await open_bot(chat, file=routes)
    await told(chat, f"/watch site {site.url('/docs/')} every day")
    await bot.settled()
    publish("new")

    [news] = [message for message in await bot.posts_after(chat, hours=25) if not message.files]

    assert (news.text.count("Changed:"), "2 more are in the diff" in news.text) == (10, True)
    assert ("+ Part" in news.text, news.mentions, news.previews) == (True, (), ())
    assert files(chat, chat.public)[0].content.count(b"is new.") == 12
    [alert] = chat.messages(chat.private)
    assert "found a change" in alert.text
    assert "12 changed" in alert.text


async def test_checks_stay_under_the_path_ask_conditionally_and_do_not_pile_up(slack, open_bot, docs):
    bot = await open_bot(slack, FOOTNOTES_CHAT__RUNS_PER_HOUR="2")
    await told(slack, f"/watch {docs.url('/docs/')} every 15m")
    for _ in range(4):
        assert await bot.posts_after(slack, minutes=15) == []
    page(docs, "/docs/tides", "The tide rises three times in each day.")
    assert "- The tide rises twice" in text_of(await bot.posts_after(slack, minutes=15))

    assert "/tarn" not in docs.paths
    assert ["If-None-Match" in r.headers for r in docs.requests if r.path == "/docs/winds"] == [False] + [
        True
    ] * 5
    await bot.tick(seconds=0)
    assert await bot.read(queries.count) == 2  # the two that hold the pages' texts
    assert "no runs to show" in (await told(slack, "/footnotes runs")).text
    assert "Crawl, up to" in (await told(slack, f"/crawl {docs.url('/tarn')}")).text

    await told(slack, f"/watch stop {docs.url('/docs/')}")
    await bot.settled()
    await bot.tick(days=31)
    assert [run.kind for run in await bot.read(queries.matching)] == ["crawl"]
    assert await bot.read(lambda r: r.value(select(func.count(run_files.c.run_id.distinct())))) == 1


async def test_a_page_that_was_beyond_the_limit_is_not_called_new(slack, open_bot, docs):
    bot = await open_bot(slack)
    await told(slack, f"/watch {docs.url('/docs/')} pages:3 hourly")
    await bot.settled()
    page(docs, "/docs/", links=["/docs/tides", "/docs/winds", "/docs/waves"])
    page(docs, "/docs/waves")
    assert "Watching 3 of 4 pages." in text_of(await bot.posts_after(slack, hours=1))
    page(docs, "/docs/", links=["/docs/tides", "/docs/waves"])
    docs.serve("/docs/winds", status=410)
    assert "0 added, 1 changed, 1 removed" in text_of(await bot.posts_after(slack, hours=1))

    assert await bot.posts_after(slack, hours=1) == []
    assert "/docs/waves" in docs.paths


async def test_a_watch_that_fills_up_says_so_once(slack, open_bot, docs):
    bot = await open_bot(slack)
    await told(slack, f"/watch {docs.url('/docs/')} pages:3 hourly")
    await bot.settled()
    assert "is full" not in text_of(slack.messages(slack.public))
    docs.serve(
        "/docs/llms.txt", f"- [Waves]({docs.url('/docs/waves')})", headers={"Content-Type": "text/plain"}
    )

    [notice] = await bot.posts_after(slack, hours=1)

    assert "Watching 3 of 4 pages. This watch is full, so it cannot notice new pages." in notice.text
    assert await bot.posts_after(slack, hours=1) == []
    assert "is full" in (await told(slack, "/watch list")).text


async def test_a_member_follows_a_public_crawl_by_its_id_and_no_private_one(slack, open_bot, site):
    bot, colleague = await open_bot(slack), {"user": slack.person(1), "chat": slack.person(1).direct}
    site.hold("/tarn")
    for place in (slack.public, slack.private):
        await told(slack, f"/crawl {site.url('/tarn')}", chat=place)
    public, private = sorted(await bot.read(queries.matching), key=lambda run: run.private)

    refusal = await told(slack, f"/watch {private.id}", **colleague)
    unknown = await told(slack, "/watch r_nonesuch", **colleague)
    await told(slack, f"/watch {public.id}", **colleague)

    assert refusal.text == unknown.text.replace("r_nonesuch", private.id)
    assert [each.subject for each in await bot.watches()] == [public.id]


async def test_five_failures_pause_a_watch_until_it_is_resumed(slack, open_bot, docs):
    bot = await open_bot(slack)
    watch = watch_id(await told(slack, f"/watch {docs.url('/docs/')} every hour"))
    await bot.settled()
    for path in ("/docs/", "/docs/tides", "/docs/winds"):
        docs.serve(path, status=403, times=5)
    for _ in range(4):
        assert await bot.posts_after(slack, hours=1) == []
    assert re.search(
        r"last check \d.*next check \d.*last error: No page", (await told(slack, "/watch list")).text
    )

    [notice] = await bot.posts_after(slack, hours=1)

    assert (f"/watch resume {watch}" in notice.text, notice.mentions) == (True, (slack.member.user,))
    requests = len(docs.requests)
    assert (await bot.posts_after(slack, days=1), len(docs.requests)) == ([], requests)
    await told(slack, f"/watch resume {watch}")
    assert await bot.posts_after(slack, seconds=1) == []
    assert "no error" in (await told(slack, "/watch list")).text


async def test_a_wrong_address_is_told_at_once(slack, open_bot, site):
    await open_bot(slack)
    await told(slack, f"/watch {site.url('/nowhere/')}")
    assert "404" in (await slack.message_with("nothing to compare with yet")).text


async def test_a_turn_is_skipped_while_the_last_check_is_at_work(slack, open_bot, docs):
    bot = await open_bot(slack)
    docs.hold("/docs/winds")
    watch = watch_id(await told(slack, f"/watch {docs.url('/docs/')} every 15 minutes"))
    await eventually(lambda: "/docs/winds" in docs.paths)

    await bot.tick(minutes=16)

    [skipped] = await bot.watches()
    assert (await bot.read(queries.count), skipped.due_at > bot.clock.now()) == (1, True)
    await told(slack, f"/watch stop {watch}")
    await bot.settled()
    assert (slack.messages(slack.public), await bot.watches()) == ([], [])


async def test_after_downtime_the_scheduler_makes_one_check(slack, docs, tmp_path, clock):
    async with in_process(tmp_path, clock, slack, **QUICKLY) as gateway:
        await told(slack, f"/watch {docs.url('/docs/')} hourly")
        await Bot(gateway, clock).settled()
    page(docs, "/docs/tides", "The tide has stopped.")
    clock.advance(days=3)

    async with in_process(tmp_path, clock, slack, **QUICKLY) as gateway:
        await slack.message_with("+ The tide has stopped.")
        assert await Bot(gateway, clock).posts_after(slack, minutes=59) == []
    assert docs.paths.count("/docs/tides") == 2


async def test_a_watch_ends_with_its_creators_access(slack, open_bot, docs):
    bot, other = await open_bot(slack), slack.stranger
    await told(slack, f"/footnotes access allow {other}", user=slack.admin)
    await told(slack, f"/watch {docs.url('/docs/')} hourly", user=other)
    await told(slack, f"/watch {docs.url('/tarn')} hourly")
    await told(slack, "/watch crawls")
    await bot.settled()
    requests = len(docs.requests)

    await told(slack, f"/footnotes access revoke {slack.member}", user=slack.admin)
    await told(slack, f"/footnotes access forget {other}", user=slack.admin)

    [notice] = await bot.posts_after(slack, hours=1)
    assert "no longer has access" in notice.text
    assert [(each.creator.account, each.due_at) for each in await bot.watches()] == [(other, None)]
    assert len(docs.requests) == requests


async def test_a_chat_sees_only_its_own_watches_and_only_their_creator_stops_them(slack, open_bot, docs):
    await open_bot(slack)
    await told(slack, "/footnotes set timezone Asia/Tokyo", user=slack.admin, chat=slack.private)
    made = await told(slack, f"/watch {docs.url('/docs/')} every monday at 9am", chat=slack.private)
    stop, colleague = f"/watch stop {watch_id(made)}", slack.person(1)

    assert "every week on Monday at 09:00 (Asia/Tokyo)" in made.text
    assert re.search(r"next check \S+ 09:00", (await told(slack, "/watch list", chat=slack.private)).text)
    assert "Nothing is watched" in (await told(slack, "/watch list")).text
    assert watch_id(await told(slack, "/watch list", chat=slack.direct)) == watch_id(made)
    assert "no watch" in (await told(slack, stop, user=colleague)).text
    assert "Only its creator" in (await told(slack, stop, user=colleague, chat=slack.private)).text
    assert "Stopped" in (await told(slack, stop, user=slack.admin)).text


async def test_wrong_watches_are_refused_and_a_repeated_one_only_changes_its_schedule(slack, open_bot, docs):
    bot, url = await open_bot(slack), docs.url("/docs/")
    refusals = {
        "": "Say what to watch",
        "lsit": "Did you mean /watch list",
        "stop": "Name the watch",
        "r_nonesuch": "r_nonesuch",
        "ftp://127.0.0.1/docs": "ftp",
        f"{url} every 14m": "at most every 15 minutes",
        f"{url} every 0 days": "at most every 15 minutes",
        f"{url} now and then": "cannot read now and then",
        f"{url} pages:501": "at most 500 pages",
        f"{url} into:docs": "no option into",
        "research every week": "Say what to watch",
        f"research {QUESTION} every 30 minutes": "at most once an hour",
    }
    for typed, refusal in refusals.items():
        assert refusal in (await told(slack, f"/watch {typed}")).text, typed
    assert (await bot.watches(), docs.paths) == ([], [])

    docs.hold()
    for n in range(10):
        await told(slack, f"/watch {url}{n} daily")
    assert "every 2 hours" in (await told(slack, f"/Watch “{url}3” Every: 2h")).text
    assert "You have 10 watches" in (await told(slack, f"/watch {url}")).text
    assert (len(await bot.watches()), await bot.read(queries.count_active)) == (10, 2)


async def test_another_chat_follows_a_run_and_of_a_private_one_only_the_bare_fact(slack, open_bot, site):
    bot = await open_bot(slack)
    public, private = (
        run_id(await held_run(slack, site)),
        run_id(await held_run(slack, site, chat=slack.direct)),
    )
    await told(slack, "/watch crawls", chat=slack.private)
    assert "already" in (await told(slack, f"/watch {public}")).text
    assert public not in text_of([await told(slack, "/watch list")])
    assert "Watch" not in (await told(slack, f"/watch {private}", user=slack.person(1))).text

    await told(slack, f"/watch run {public}", chat=slack.private)
    await told(slack, f"/watch {private}", chat=slack.private)
    await told(slack, f"/crawl {site.url('/tarn')}", chat=slack.person(1).direct, user=slack.person(1))
    site.release()
    await bot.settled()

    root, bare, bare_crawl, *result = slack.messages(slack.private)
    assert (QUESTION in root.text, ANSWER in result[0].text) == (True, True)
    assert bare.text == f"Run {private}, asked in private: completed"
    assert re.fullmatch(r"Run r_\w+, asked in private: completed", bare_crawl.text)
    assert ({each.thread for each in result}, len(files(slack, slack.private))) == ({root.id}, 1)
    assert [each.kind for each in await bot.watches()] == ["crawls"]


async def test_a_check_is_private_while_its_chat_is(chat, open_bot, docs):
    async def change(words):
        page(docs, "/docs/tides", f"The tide rises {words} in each day.")
        assert words in text_of(await bot.posts_after(chat, hours=2))
        return text_of(chat.messages(chat.admin.direct)[-1:])

    bot = await open_bot(chat, file=f'[[routes]]\nname = "ops"\nto = "{chat.admin.direct}"')
    await told(chat, f"/watch site {docs.url('/docs/')} every:1h")
    await bot.settled()
    assert docs.url("/docs/") in await change("thrice")

    chat.make_private(chat.public)

    alert = await change("once")
    assert (bool(re.search(r"w_\w{6}", alert)), docs.url("/docs/") in alert) == (True, False)
