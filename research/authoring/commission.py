"""What a writer is asked for. The form of the reply is here, so that no admin's instructions can break it."""

from collections.abc import Sequence

from research.authoring.manuscript import NO_ANSWER, NOT_FOUND
from research.brief import Brief
from research.writing.draft import RELATED_WORK

_FORM = f"""\
Write Markdown: a `# ` title, then {{opening}}, then {{sections}}. Headings and labels are in sentence \
case, in words of the question or passages. \
End every sentence, list item and table cell with the ids of the passages that state it, like [2]. A cell \
that no passage fills says "{NOT_FOUND}". Add no links and no references. Put what is uncertain or missing \
under `## Limitations`. If the passages do not answer the question, reply only {NO_ANSWER}."""
_MANNERS = {
    "research": "",
    "arxiv": f"Write a survey paper, and end it with `## {RELATED_WORK}`, which says what each source adds.",
    "nonfiction": "Tell it as narrative non-fiction, inventing no scene, speech or detail.",
    "fiction": "Give only the facts that a story on this subject could draw on. Do not write the story.",
}


def report_task(brief: Brief, outline: Sequence[str]) -> str:
    spec = brief.spec
    sections = f"up to {brief.limits.sections} `## ` sections if they add to it"
    if spec.outline:
        sections = f"exactly these `## ` sections: {'; '.join(spec.outline)}"
    elif outline:
        sections += f", such as: {'; '.join(outline)}"
    opening = "an abstract" if spec.mode == "arxiv" else "the direct answer in a few sentences"
    lines = [
        "Question: What are the main points of the passages?" if brief.is_summary else brief.as_asked,
        _FORM.format(opening=opening, sections=sections),
        _MANNERS[spec.story if spec.mode == "novel" else spec.mode],
        _language(brief),
    ]
    return "\n".join(filter(None, lines))


def story_task(brief: Brief) -> str:
    return (
        f"{brief.as_asked}\nThis time write fiction: a short story that draws on the passages, in plain "
        f"paragraphs, with no ids or links.\n{_language(brief)}"
    )


def _language(brief: Brief) -> str:
    if not brief.spec.language:
        return f"Write in the language of the {'passages' if brief.is_summary else 'question'}."
    from babel import Locale  # slow to import

    code = brief.spec.language.partition("-")[0].lower()
    return f"Write in {Locale('en').languages.get(code, code)}."
