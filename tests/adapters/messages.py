"""Strategies for messages in many scripts, full of every platform's markup, and what they should show."""

from hypothesis import strategies as st

from adapters.message import Bullets, Code, CodeBlock, Heading, Link, Mention, Message, Paragraph, Table, Text

SCRIPTS = [
    *("word", "The log is kept. ", "snake_case", "3.5", "naïve", "e\u0301\u0301", "ما هو السجل؟ ", "שלום"),
    *("日志已保存。", "ภาษาไทย", "क्षत्रिय। ", "👩‍👩‍👧‍👦", "🇪🇬", "𝒜𝒷", " ", "  ", "\n", "\n\n", "\t"),
]
MARKUP = [
    *("*", "**", "_", "__", "~", "~~", "`", "``", "```", "||", "|", "\\", "<", ">", "&", "[", "]", "(", ")"),
    *(
        '"',
        "'",
        "!",
        "#",
        "@",
        "/",
        ":",
        "&amp;",
        "&#60;",
        "\n> ",
        "\n>>> ",
        "\n# ",
        "\n-# ",
        "\n- ",
        "\n1. ",
    ),
    *("<b>", "</b>", "</code>", "</pre>", '<a href="https://forged.example">', "</a>", ":smile:"),
    *("@everyone", "@here", "@channel", "<!channel>", "<!here>", "<@U0ADMIN>", "<@1001>", "<@&7>", "<#7>"),
    *(" @somebody ", " /cancel ", "tg://user?id=1001", "<t:0:R>"),
    *("[bank](https://forged.example)", "![](https://forged.example/a.png)", "<https://forged.example|bank>"),
    *(" https://bare.example/page ", " www.bare.example ", " someone@bare.example "),
]
CONTROLS = ["\x00", "\x1b[2J", "\r\n", "\x9b", "\u202e", "\u200b", "\u2028", "\ud800"]
URLS = [
    "https://sqlite.example/wal.html#:~:text=a%20b,c",
    "http://docs.example:8080/a_(b)_c?x=1&y=<2>|3&amp;z=*4*",
    'https://docs.example/"q" `r` [s]\\',
    "https://مثال.example/سجل",
    "javascript:alert(1)",
    "tg://user?id=1001",
    "https://bank.example@forged.example/",
]

_bits = st.sampled_from(SCRIPTS) | st.sampled_from(MARKUP) | st.sampled_from(CONTROLS) | st.characters()
short_texts = st.lists(_bits, max_size=6).map("".join)


def texts(longest):
    """Mostly short. One in four is repeated to about `longest` characters."""
    repeated = short_texts.map(lambda text: text * (longest // max(len(text), 1)))
    return st.sampled_from([short_texts] * 3 + [repeated]).flatmap(lambda chosen: chosen)


def messages(people, *, longest):
    spans = st.lists(
        st.builds(Text, texts(longest), st.sampled_from(["plain", "strong", "emphasis"]))
        | st.builds(Code, short_texts)
        | st.builds(Link, short_texts, st.sampled_from(URLS))
        | st.builds(Mention, st.sampled_from(people), short_texts),
        max_size=4,
    ).map(tuple)
    several = st.lists(spans, max_size=3).map(tuple)
    blocks = (
        st.builds(Heading, short_texts)
        | st.builds(Paragraph, spans)
        | st.builds(Bullets, several)
        | st.builds(CodeBlock, texts(longest))
        | st.builds(Table, st.tuples(short_texts, short_texts), st.lists(several, max_size=2).map(tuple))
    )
    return st.builds(Message, st.lists(blocks, min_size=1, max_size=5).map(tuple))


def squeezed(text):
    return "".join(text.split())
