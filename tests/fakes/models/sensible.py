"""A script for a fake model that does every job of a research run sensibly, from what it is shown."""

import re

from research.text.sentences import split_sentences

LITTLE_WORDS = re.compile(r"about|does|from|have|many|much|that|this|what|when|where|which|with")


def job_of(asked):
    """The name of the shape that is wanted, or `draft`, `story` or `transcript` for prose."""
    if asked.shape:
        return asked.shape
    return "transcript" if asked.images else "story" if "write fiction" in asked.task else "draft"


def sensible(asked):
    return JOBS[job_of(asked)](asked)


def sensible_except(**replies):
    """With other replies or scripts for some jobs: `sensible_except(draft="…", Grades=Error("server"))`."""

    def script(asked):
        reply = replies.get(job_of(asked), sensible)
        return reply(asked) if callable(reply) else reply

    return script


def line(asked, label):
    found = re.search(rf"^{label}: (.*)", asked.task, re.MULTILINE)
    return found[1] if found else ""


def numbered(asked):
    return [passage for passage in asked.passages if passage.id.isdigit()]


def keywords(text):
    return [word for word in re.findall(r"\w{4,}", text) if not LITTLE_WORDS.fullmatch(word.lower())]


def overlap(text, other):
    wanted = {word.lower()[:5] for word in keywords(text)}
    return len(wanted & {word.lower()[:5] for word in keywords(other)}) / max(len(wanted), 1)


def tasks_of(asked):
    """Each task's question, by the field of the reply that is for it."""
    return {f"task{n}": text for n, text in re.findall(r"^Task (\d+): (.*)", asked.task, re.MULTILINE)}


def for_each_task(reply, **others):
    """A script with the same reply for every task, or with what `reply(asked, task)` gives."""

    def script(asked):
        tasks = tasks_of(asked).items()
        return {field: reply(asked, task) if callable(reply) else reply for field, task in tasks} | others

    return script


def relevant(asked, task):
    def score(passage):
        return overlap(task, f"{passage.source} {passage.text}")

    best = max(map(score, numbered(asked)), default=0)
    return [
        each
        for each in sorted(numbered(asked), key=score, reverse=True)
        if score(each) >= max(best * 0.7, 0.3)
    ]


def plan(asked):
    change = re.search(r"changed as asked: (.+)", asked.task)
    questions = [*split_sentences(line(asked, "Question")), *(change.groups() if change else ())]
    tasks = [
        {"question": each, "queries": [" ".join(keywords(each)) or each], "reason": "It was asked."}
        for each in questions
    ]
    return {"tasks": tasks, "outline": ["Background"]}


def draft(asked):
    def cited(passage):
        sentences = split_sentences(" ".join(passage.text.split()))
        return f"{max(sentences, key=lambda each: overlap(line(asked, 'Question'), each))} [{passage.id}]"

    first, *rest = [cited(each) for each in numbered(asked) if each.source != "calculated"]
    return f"# What the sources say\n\n{first}\n\n## Background\n\n" + "\n\n".join(rest)


def verdicts(asked):
    texts = {passage.id: f"{passage.source} {passage.text}" for passage in asked.passages}
    numbers = [int(name.split()[1]) for name in texts if name.startswith("claim")]
    held = {n: overlap(texts[f"claim {n}"], texts[f"evidence {n}"]) >= 0.5 for n in numbers}
    return {"verdicts": [{"claim": n, "verdict": "supported" if held[n] else "unsupported"} for n in numbers]}


JOBS = {
    "ResearchPlan": plan,
    "Selection": for_each_task(lambda asked, task: [int(each.id) for each in relevant(asked, task)]),
    "Grades": for_each_task(lambda asked, task: {"answered": bool(relevant(asked, task))}),
    "Conflicts": lambda asked: {"pairs": []},
    "draft": draft,
    "story": lambda asked: "The keeper climbed the stairs at dusk.\n\nAll night the lamp turned.",
    "transcript": lambda asked: "The picture shows a white tower on a rock.",
    "Verdicts": verdicts,
    "Rewrites": lambda asked: {"rewrites": []},
    "Opinion": lambda asked: {"verdict": "pass", "notes": "", "personal_advice": "none"},
}
