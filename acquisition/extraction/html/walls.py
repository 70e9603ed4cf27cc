"""Pages that stand in for the one that was asked for: checks for bots, and logins.

An article may quote every word of such a page. What it does not share is being short, so the signs
count only on a page that says little else.
"""

import re

from lxml.etree import _Element as Element

from acquisition.extraction.html.flow import Piece
from acquisition.extraction.source import CannotRead
from config.phrases import say

_LONGEST_WALL = 1200
_LONGEST_NOTICE = 300

_CHALLENGE_MARKUP = re.compile(
    r"""_cf_chl_opt|captcha-delivery\.com|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|AwsWafIntegration\.checkForceRefresh
    |\bid=["']?(?:challenge-(?:form|running|error-text)|cf-error-details|px-captcha|anubis_challenge|sec-if-cpt)
    |action=["'][^"']{0,80}validateCaptcha""",
    re.X,
)
_CAPTCHA_WIDGET = re.compile(r"""class=["'][^"']{0,80}\b(?:g-recaptcha|h-captcha|cf-turnstile)\b""")
_CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|attention required|access denied|access to this page has been denied"
    r"|are you (?:a )?(?:robot|human)|(?:human|bot) verification|(?:security|robot|browser|bot) check(?:point)?"
    r"|pardon our interruption|making sure you.re not a bot|ddos-guard|captcha|client challenge)"
    r"\s*(?:[.!?…]*$|[.!?…]*\s[-|–—])",
    re.I,
)
_CHALLENGE_WORDS = re.compile(
    r"(?:verify(?:ing)?|confirm|prove|sure) (?:that )?you(?: are|.re) (?:a |not a )?(?:human|robot|bot)"
    r"|checking (?:your browser|if the site connection is secure)|enable javascript and cookies to continue"
    r"|unusual traffic from your|complete the (?:security check|captcha)|press (?:&|and) hold"
    r"|you (?:have been|were) blocked|you don.t have permission to access|think you were a bot"
    r"|أنك (?:لست (?:روبوت|برنامج)|إنسان)",
    re.I,
)
_LOGIN = r"(?:\b(?:log|sign)(?:ged|ed)?[ -]?(?:in|on)\b|anmelden|connexion|iniciar sesión|تسجيل الدخول|登录|ログイン|войти)"
_LOGIN_WORD = re.compile(_LOGIN, re.I)
_LOGIN_TITLE = re.compile(rf"(?:^|[-|–—·:] )(?:please )?{_LOGIN}(?: required| to .*| [-|–—·].*|$)", re.I)
_LOGIN_DEMAND = re.compile(
    rf"(?:^|please |you (?:must|need to) (?:be )?){_LOGIN} to (?:continue|view|read|access|see)", re.I
)


class Walls:
    """Built before scripts and hidden parts are removed, since many of the signs are in those."""

    def __init__(self, markup: str, tree: Element) -> None:
        self._markup = markup
        inputs = [field.get("type", "text").lower() for field in tree.iter("input")]
        self._asks_password = "password" in inputs
        self._asks_name = "email" in inputs or "text" in inputs

    def refuse(self, title: str, content: list[Piece]) -> None:
        text = "\n".join(piece.text for piece in content)
        if len(text) > _LONGEST_WALL:
            return
        titles = [title, *(piece.text for piece in content[:2] if piece.kind == "heading")]
        if self._is_challenge(titles, text):
            raise CannotRead("blocked", say("extraction.blocked"))
        if self._is_login(titles, text):
            raise CannotRead("login_required", say("extraction.login_required"))

    def _is_challenge(self, titles: list[str], text: str) -> bool:
        named = any(map(_CHALLENGE_TITLE.match, titles))
        worded = bool(_CHALLENGE_WORDS.search(text))
        widget = bool(_CAPTCHA_WIDGET.search(self._markup))
        says_nothing = len(text) <= _LONGEST_NOTICE and not any(titles[:1] if worded else titles)
        return bool(_CHALLENGE_MARKUP.search(self._markup)) or named + worded + widget + says_nothing >= 2

    def _is_login(self, titles: list[str], text: str) -> bool:
        named = any(map(_LOGIN_TITLE.search, titles))
        is_notice = len(text) <= _LONGEST_NOTICE
        if self._asks_password:
            return named or (is_notice and (not text or bool(_LOGIN_WORD.search(text))))
        return is_notice and ((named and self._asks_name) or bool(_LOGIN_DEMAND.search(text)))
