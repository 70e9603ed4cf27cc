import subprocess
import sys
import zlib

from acquisition.extraction import Extractor
from tests.acquisition.extraction.samples import PROSE, html, outcome, pdf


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


async def test_a_pdf_that_unpacks_without_end_costs_one_outcome(monkeypatch):
    monkeypatch.setattr("acquisition.extraction.extractor.MEMORY_BYTES", 256 * 2**20)
    packer = zlib.compressobj()
    first, again = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    sound = pdf([("R", 10, 72, 700, "High water")])
    head, tail = sound[: sound.index(b"<</Length")], sound[sound.index(b"endstream") :]
    start = head + b"<</Filter/FlateDecode>>stream\n" + first
    files = [start + again * 900 + b"\n" + tail, start + b"\n" + tail, sound]
    async with Extractor() as extractor:
        bomb, small, read = [await extractor.extract(each, content_type=None, name="a") for each in files]
    assert bomb.code in ("resource_limit", "malformed")  # PDFium aborts when memory is refused
    assert (small.code, read.text) == ("no_text", "High water")


def test_the_gateway_loads_no_parser():
    script = "import sys; from acquisition.extraction import Extractor; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"lxml", "trafilatura", "pypdfium2", "markdown_it"} & set(loaded.split())
