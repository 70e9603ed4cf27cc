"""How well pages are read, beside default trafilatura. docs/reading.md has the method and the figures.

python -m benchmarks.extraction [--every N]
"""

import argparse
import gzip
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

import lxml.html
import trafilatura

from acquisition.documents import Block, Document
from acquisition.extraction.reading import read

ARTICLES = Path(__file__).parents[2] / "shared" / "data" / "web"
SITE = Path("/usr/share/doc/sqlite3")
SHOWN = "not(ancestor::*[contains(translate(@style, ' ', ''), 'display:none')])"


@dataclass
class Tally:
    kept: int = 0
    missed: list[str] = field(default_factory=list)

    def count(self, page: Path, kept: bool) -> None:
        self.kept += kept
        if not kept:
            self.missed.append(page.name)

    @property
    def share(self) -> float:
        return self.kept / max(self.kept + len(self.missed), 1)

    def __str__(self) -> str:
        worst = ", ".join(f"{name} ({n})" for name, n in Counter(self.missed).most_common(4))
        return f"{self.kept} of {self.kept + len(self.missed)}" + (f"; missed in {worst}" if worst else "")


def blocks_of(content: bytes, url: str) -> tuple[Block, ...]:
    result = read(content, content_type="text/html; charset=utf-8", name=url)
    return result.blocks if isinstance(result, Document) else ()


def windows(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[i : i + 4]) for i in range(max(len(words) - 3, bool(words))))


def article_scores(every: int) -> tuple[float, float]:
    precisions, recalls = [], []
    for name, gold in list(json.loads((ARTICLES / "gold.json").read_text()).items())[::every]:
        page = gzip.decompress((ARTICLES / "pages" / f"{name}.html.gz").read_bytes())
        found = windows("\n".join(block.text for block in blocks_of(page, gold["url"])))
        wanted = windows(gold["text"])
        overlap = (found & wanted).total()
        recalls.append(overlap / wanted.total())
        if found:
            precisions.append(overlap / found.total())
    return mean(precisions), mean(recalls)


def letters(text: str) -> str:
    return re.sub(r"\W", "", text)


def lines(code: str) -> str:
    return "\n".join(line.rstrip() for line in code.replace("\xa0", " ").splitlines()).strip("\n")


def shown(tree: lxml.html.HtmlElement, path: str) -> list[lxml.html.HtmlElement]:
    return list(tree.xpath(f"{path}[{SHOWN}]"))


def code_blocks(tree: lxml.html.HtmlElement, blocks: tuple[Block, ...]) -> Iterator[bool]:
    found = {block.text for block in blocks if block.kind == "code"}
    wanted = (lines(pre.text_content()) for pre in shown(tree, "//pre"))
    return (code in found for code in wanted if "\n" in code)


def tables(tree: lxml.html.HtmlElement, blocks: tuple[Block, ...]) -> Iterator[bool]:
    """A table is whole when one block has all its rows in order, and each row all its cells in order."""
    found = [[list(map(letters, row)) for row in block.rows] for block in blocks if block.rows]
    for table in shown(tree, "//table[tr/th or */tr/th]"):
        cells = ([letters(c.text_content()) for c in row.xpath("td|th")] for row in table.xpath("tr|*/tr"))
        wanted = [[cell for cell in row if cell] for row in cells if any(row)]
        yield any(holds_rows(rows, wanted) for rows in found)


def holds_rows(rows: list[list[str]], wanted: list[list[str]]) -> bool:
    remaining = iter(rows)
    return all(any(holds_cells(row, cells) for row in remaining) for cells in wanted)


def holds_cells(row: list[str], wanted: list[str]) -> bool:
    remaining = iter(row)
    return all(cell in remaining for cell in wanted)


def passages(tree: lxml.html.HtmlElement, path: str, text: str) -> Iterator[bool]:
    wanted = (letters(element.text_content()) for element in shown(tree, path))
    return (passage in text for passage in wanted if len(passage) > 60)


def menus(tree: lxml.html.HtmlElement, blocks: tuple[Block, ...]) -> Iterator[bool]:
    """A menu, table of contents or diagram is left out when the prose has no five of its labels in a row."""
    prose = letters("".join(block.text for block in blocks if block.kind in ("paragraph", "item")))
    for part in tree.xpath("//div[contains(@class, 'mainmenu') or @class='fancy_toc'] | //svg"):
        labels = [label for e in part.xpath(".//a|.//text") if (label := letters(e.text_content()))]
        runs = ("".join(labels[i : i + 5]) for i in range(0, len(labels) - 4, 5))
        yield not any(run in prose for run in runs)


def site_scores(every: int) -> tuple[dict[str, Tally], float, float]:
    tallies: dict[str, Tally] = {}
    ours = theirs = 0.0
    for page in sorted(SITE.rglob("*.html"))[::every]:
        content, started = page.read_bytes(), time.process_time()
        blocks = blocks_of(content, f"https://sqlite.example/{page.relative_to(SITE)}")
        between = time.process_time()
        trafilatura.extract(content)
        ours, theirs = ours + between - started, theirs + time.process_time() - between
        tree = lxml.html.document_fromstring(content.decode(errors="replace"))
        left_out = list(menus(tree, blocks))
        lxml.etree.strip_elements(tree, "svg", "script", "button", with_tail=False)
        text = letters("".join(block.text for block in blocks))
        for name, results in {
            "code blocks line for line": code_blocks(tree, blocks),
            "tables whole": tables(tree, blocks),
            "definitions kept": passages(tree, "//dd", text),
            "list items kept": passages(tree, "//li[text()[normalize-space()]]", text),
            "paragraphs kept": passages(tree, "//p", text),
            "menus and diagrams left out": left_out,
        }.items():
            for kept in results:
                tallies.setdefault(name, Tally()).count(page, kept)
    return tallies, ours, theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="read only every Nth page")
    every = parser.parse_args().every
    if not ARTICLES.exists() or not SITE.exists():
        sys.exit("This needs the public data ../shared/data/web and Debian's package sqlite3-doc.")
    precision, recall = article_scores(every)
    f1 = 2 * precision * recall / (precision + recall)
    print(f"article F1: {f1:.3f} (precision {precision:.3f}, recall {recall:.3f})")
    tallies, ours, theirs = site_scores(every)
    for name, tally in tallies.items():
        print(f"{name}: {tally}")
    print(f"CPU: {ours:.1f} s, {ours / theirs:.2f} times default trafilatura's {theirs:.1f} s")
    code, whole = tallies["code blocks line for line"].share, tallies["tables whole"].share
    return 0 if f1 >= 0.96 and code >= 0.98 and whole >= 0.95 and ours <= theirs else 1


if __name__ == "__main__":
    sys.exit(main())
