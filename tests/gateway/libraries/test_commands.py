"""`library` and `projects`, as real processes."""

import json

from tests.support.gateway import environment, footnotes


async def test_a_folder_is_added_searched_asked_and_removed(tmp_path):
    async def run(*arguments, status=0):
        ran = await footnotes(tmp_path, environment(tmp_path), *arguments, "--json")
        assert ran.status == status, ran.err
        return json.loads(ran.out)

    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "light.txt").write_text("The Tarn lighthouse is 41 metres tall.")
    added = await run("library", "add", "Docs", "notes", "--local-only", "--channels", "slack:C012")
    assert (added["status"], added["files"], added["library"]) == ("completed", 1, "docs")

    [listed] = (await run("library", "list"))["items"]
    assert (listed["local_only"], listed["channels"]) == (True, ["slack:C012"])

    answered = await run("research", "How tall is the Tarn lighthouse?", "--library", "docs")
    assert [source["url"] for source in answered["sources"]] == ["notes/light.txt"]
    assert str(tmp_path) not in json.dumps([added, answered])

    await run("library", "remove", "docs")
    assert list((tmp_path / "data" / "indexes").iterdir()) == []
    assert (await run("library", "search", "docs", "lighthouse", status=2))["code"] == "unknown_library"
