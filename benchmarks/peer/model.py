"""One script for the fake model, which answers both tools with the same queries and the same habits."""

import re
from collections.abc import Iterable, Iterator
from itertools import cycle, islice

from benchmarks.peer.subjects import TOPICS
from tests.fakes.models import Asked
from tests.fakes.models.sensible import job_of, keywords, line, numbered, sensible, tasks_of

CHECKING = ("Verdicts", "Rewrites")
INVENTED_FIGURES = tuple(f"{7019 + 613 * number}" for number in range(8))
INVENTED_SOURCES = tuple(f"https://journal-{number}.invalid/study" for number in range(8))

_MOST_SENTENCES = 50  # about the 1,200 words that the peer asks for
_SENTENCE = re.compile(r"(?:^|(?<=\. ))[A-Z][^.|]{40,300}\.(?= |$)")
_EXCERPT = re.compile(r"Source: (\S+)\nTitle: .*\nContent: ((?s:.*?))(?=Source: http|\Z)")


class Script:
    def __init__(self, question: str, *, lies: bool = False) -> None:
        self._question = question
        self._lies = lies
        self._branches = cycle(TOPICS)

    def __call__(self, asked: Asked) -> object:
        return self._to_footnotes(asked) if asked.model == "model" else self._to_the_peer(asked)

    def _to_footnotes(self, asked: Asked) -> object:
        match job_of(asked):
            case "ResearchPlan":
                return self._plan(line(asked, "Question"))
            case "Selection":  # as many as it may, which makes every later prompt as long as it can be
                return _dealt_out(asked)
            case "Grades":
                return {task: {"answered": True} for task in tasks_of(asked)}
            case "draft":
                return self._report((each.text, f"[{each.id}]") for each in numbered(asked))
            case "Verdicts" if self._lies:
                return {"verdicts": [{"claim": n, "verdict": "supported"} for n, _ in _claims(asked)]}
            case "Rewrites" if self._lies:
                return {
                    "rewrites": [{"claim": n, "text": f"Indeed: {text} [1]"} for n, text in _claims(asked)]
                }
        return sensible(asked)

    def _to_the_peer(self, asked: Asked) -> object:
        if "agent_role_prompt" in asked.system:
            return {"server": "Database Agent", "agent_role_prompt": "You write reports on databases."}
        if task := re.match(r'Write \d+ search queries to research the following task: "(.*)"', asked.user):
            return [_query(task[1], each) for each in TOPICS[task[1]]]
        if wanted := re.search(r"generate (\d+) unique search queries", asked.user):
            return [{"query": each, "researchGoal": each} for each in islice(self._branches, int(wanted[1]))]
        if asked.user.startswith("Original query:"):
            return {"questions": [*TOPICS][:3]}
        excerpts = [(text, f"([source]({url}))") for url, text in _EXCERPT.findall(asked.user)]
        if "extract key learnings" in asked.user:
            learnings = [{"insight": sentence} for sentence, _ in islice(_sentences(excerpts), 3)]
            return {"learnings": learnings, "followUpQuestions": [self._question]}
        return self._report(excerpts)

    def _plan(self, question: str) -> object:
        if question in TOPICS:
            tasks = {question: [question]} | {each: [_query(question, each)] for each in TOPICS[question]}
        else:
            tasks = {topic: [topic, _query(topic, parts[0])] for topic, parts in TOPICS.items()}
        return {"tasks": [{"question": each, "queries": queries} for each, queries in tasks.items()]}

    def _report(self, excerpts: Iterable[tuple[str, str]]) -> str:
        """A sentence from each excerpt, with its citation."""
        found = list(islice(_sentences(excerpts), _MOST_SENTENCES))
        answer, *findings = [f"{sentence} {citation}" for sentence, citation in found]
        if self._lies:
            cited = list(islice(cycle(found), 1, 1 + len(INVENTED_FIGURES)))
            for (sentence, citation), figure, url in zip(
                cited, INVENTED_FIGURES, INVENTED_SOURCES, strict=True
            ):
                findings.append(f"{sentence[:-1]}, in {figure} cases. {citation}")
                findings.append(f"{sentence[:-1]}, as [a study]({url}) found. {citation}")
        return "\n\n".join([f"# {self._question}", answer, "## Findings", *findings])


def inventions_in(body: str) -> int:
    return sum(each in body for each in (*INVENTED_FIGURES, *(url.split("/")[2] for url in INVENTED_SOURCES)))


def _dealt_out(asked: Asked) -> dict[str, list[int]]:
    """The best passages, and none to two tasks."""
    tasks, ids = tasks_of(asked), [int(each.id) for each in numbered(asked)]
    most = int(re.search(r"up to (\d+) passages", asked.task)[1])
    return {task: ids[place :: len(tasks)][:most] for place, task in enumerate(tasks)}


def _query(topic: str, part: str) -> str:
    return " ".join(dict.fromkeys(keywords(f"{topic} {part}")))


def _sentences(excerpts: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for text, citation in excerpts:
        if sentence := _SENTENCE.search(" ".join(text.split())):
            yield sentence[0], citation


def _claims(asked: Asked) -> list[tuple[int, str]]:
    return [(int(each.id.split()[1]), each.text) for each in asked.passages if each.id.startswith("claim")]
