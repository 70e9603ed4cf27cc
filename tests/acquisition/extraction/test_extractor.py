import subprocess
import sys

from acquisition.extraction import Extractor
from tests.acquisition.extraction.samples import PROSE, html, outcome


async def test_results_come_back_from_a_worker_as_they_were_read():
    body = f"<h2 id=t>Tides</h2><p>{PROSE} <a href=b>مدّ</a><table><tr><th>a<th>b<tr><td>1<td>2</table>"
    files = {
        "https://site.example/a": html(body, "<meta name=date content=2024-03-01><script></script>").encode(),
        "clipped.json": b'{"tides": [1, 2',
        "long.txt": b"A line.\n\n" * 3000,
        "empty.txt": b"",
    }
    async with Extractor() as extractor:
        for name, content in files.items():
            assert await extractor.extract(content, content_type=None, name=name) == outcome(content, name)


async def test_passing_a_limit_is_an_outcome_that_names_it():
    async with Extractor(seconds=0.001) as extractor:
        large = await extractor.extract(b"x" * (20 * 1024 * 1024 + 1), content_type=None, name="a.txt")
        slow = await extractor.extract(html(PROSE).encode(), content_type=None, name="a.html")
    assert (large.code, slow.code) == ("resource_limit", "resource_limit")
    assert "20 MB" in str(large.detail)
    assert "0.001 seconds" in str(slow.detail)


def test_the_gateway_loads_no_parser():
    script = "import sys; from acquisition.extraction import Extractor; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"lxml", "trafilatura", "pypdfium2", "markdown_it"} & set(loaded.split())
