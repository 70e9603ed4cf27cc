import pytest

from acquisition.crawling import known_after
from acquisition.crawling.changes import Changes, Line, Versions, changes_in, compare
from tests.acquisition.crawling.pages import build, page, paths, with_etag
from tests.support.shared_data import sqlite_doc

PAGES = ["about.html", "serverless.html", "zeroconf.html", "onefile.html", "transactional.html", "lts.html"]


def between(before, after):
    return compare([Versions("u", "t", f"Title\n\n{before}", f"Title\n\n{after}")], site_size=1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "This page last modified on 2022-01-08 05:02:57 UTC",
            "This page last modified on 2023-11-30 17:00:01 UTC",
        ),
        ("Updated Monday, March 3rd, 2025 at 9:05 am.", "Updated Friday, 12 December 2025 at 11:45 pm."),
        ("Built 2025-01-02T03:04:05+00:00", "Built 2025-02-03T04:05:06Z"),
        ("Stand: 01.02.2025", "Stand: 3. März 2025"),
        ("آخر تحديث: ٣ مارس ٢٠٢٥", "آخر تحديث: ١٢ أبريل ٢٠٢٥"),
        ("更新于2025年1月2日", "更新于2025年11月12日"),
        ("© 2001-2024 The project", "© 2001-2025 The project"),
        ("Posted an hour ago · 999 views · 1 comment", "Posted 3 days ago · 1,204 views · 7 comments"),
        ("Generated in 0.012s. You are visitor number 41.", "Generated in 0.4s. You are visitor number 42."),
    ],
)
def test_dates_times_and_counters_are_no_news(before, after):
    assert between(before, after) == Changes()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Support ends on 2025-01-01.", "Support was extended, and ends on 2027-01-01."),
        ("Version 3.40.1 (2022-12-28)", "Version 3.41.0 (2023-02-21)"),
        ("Install 2024.12.1 now", "Install 2024.12.2 now"),
        ("Get 1.2.10", "Get 1.2.11"),
        ("API version: 2024-06-20", "API version: 2025-01-27"),
        ("The limit is 2000 columns.", "The limit is 2048 columns."),
        ("A join can use 64 views.", "A join can use 32 views."),
        ("Only 2 may write", "Only 3 may write"),
        ("Listen on 10.0.0.1:22", "Listen on 10.0.0.1:23"),
    ],
)
def test_versions_figures_and_reworded_sentences_are_news(before, after):
    [change] = between(before, after).ranked
    assert change.lines == (Line("-", before), Line("+", after))


def test_of_a_long_line_the_part_around_the_edit_is_shown_and_the_diff_has_it_all():
    before, after = (f"{'so ' * 200}{word}{' on' * 200}" for word in ("cats", "dogs"))
    changes = between(before, after)
    assert changes.ranked[0].lines[1].text == f"…{'so ' * 20}dogs{' on' * 20}…"
    assert changes.diff == f"--- u\n+++ u\n@@ -1,2 +1,2 @@\n Title\n-{before}\n+{after}\n"


@pytest.fixture
async def watched(crawl, site):
    """A copy of some of SQLite's pages, which has had its baseline."""

    class Watched:
        def __init__(self):
            self.known = {}
            self.texts = {name: (sqlite_doc() / name).read_text() for name in PAGES}

        def publish(self, footer="Hosted with pride by the project.", dated="2022-01-08"):
            site.route("/", with_etag(page("home", *self.texts)))
            for name, text in self.texts.items():
                ending = f"<p>{footer}</p><p>This page was last checked on {dated}.</p>"
                before, mark, after = text.replace("href=", "data-to=").rpartition("<p")
                site.route(f"/{name}", with_etag(before + ending + mark + after))

        async def check(self):
            index = await crawl(known=self.known, max_depth=1)
            changes = await changes_in(crawl.read, index, self.known)
            if not changes.failure:
                self.known = await known_after(crawl.read, index, self.known)
            return changes

    watched = Watched()
    watched.publish()
    assert await watched.check() == Changes()
    return watched


async def test_a_watch_tells_exactly_what_was_added_changed_and_removed_and_only_once(watched, site):
    assert await watched.check() == Changes()
    watched.texts["zeroconf.html"] = watched.texts["zeroconf.html"].replace("SQLite just works", "It is easy")
    watched.texts["testing.html"] = (sqlite_doc() / "selfcontained.html").read_text()
    watched.publish(dated="2024-02-29")
    site.serve("/onefile.html", status=404)
    site.serve("/lts.html", status=500)

    changes = await watched.check()

    kinds = [change.kind for change in changes.ranked]
    assert dict(zip(kinds, paths(changes.ranked), strict=True)) == {
        "removed": "/onefile.html",
        "added": "/testing.html",
        "changed": "/zeroconf.html",
    }
    assert kinds == ["removed", "added", "changed"]
    assert changes.ranked[2].lines == (Line("-", "SQLite just works."), Line("+", "It is easy."))
    assert f"--- /dev/null\n+++ {site.url('/testing.html')}\n" in changes.diff
    assert await watched.check() == Changes()


async def test_boilerplate_is_silent_but_a_version_in_it_is_told_once(watched):
    hashes = {page.content_hash for page in watched.known.values()}
    watched.publish(footer="Come to our conference!", dated="2024-02-29")
    assert await watched.check() == Changes()
    assert len(hashes - {page.content_hash for page in watched.known.values()}) == len(PAGES)
    watched.publish(footer="These pages describe version 3.41.0.")
    [change] = (await watched.check()).ranked
    assert (change.version_moved, change.lines) == (
        True,
        (Line("+", "These pages describe version 3.41.0."),),
    )


@pytest.mark.parametrize("status", [500, 404, 200], ids=["errors", "all missing", "a maintenance page"])
async def test_a_site_that_is_down_is_a_failure_and_no_change(watched, site, status):
    for path in ["", *PAGES]:
        site.serve(f"/{path}", page("maintenance"), status=status)
    changes = await watched.check()
    assert (changes.failure is not None, changes.ranked) == (True, ())
    watched.publish()
    assert await watched.check() == Changes()


async def test_a_page_that_failed_in_the_baseline_is_not_new_when_it_is_read(crawl, site):
    build(site, {"/": ["/flaky"], "/flaky": []})
    site.serve("/flaky", status=500, times=1)
    baseline = await crawl()
    known = await known_after(crawl.read, baseline, {})
    second = await crawl(known=known)
    assert (len(second.distinct), await changes_in(crawl.read, second, known)) == (2, Changes())
