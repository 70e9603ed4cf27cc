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
_LONGEST_DEMAND = 200

_CHALLENGE_MARKUP = re.compile(
    r"""_cf_chl_opt|captcha-delivery\.com|_Incapsula_Resource\?[CS]WUDNSAI
    |AwsWafIntegration\.checkForceRefresh|action=["'][^"']{0,80}validateCaptcha
    |\bid=["']?(?:challenge-(?:running|error-text)|px-captcha|anubis_challenge)
    """,
    re.X,
)
_CAPTCHA_WIDGET = re.compile(r"""class=["'][^"']{0,80}\b(?:g-recaptcha|h-captcha|cf-turnstile)\b""")
_CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|attention required|access (?:to this page has been )?denied"
    r"|are you (?:a )?(?:robot|human)|(?:human|bot) verification"
    r"|(?:security|robot|browser|bot) check(?:point)?"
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
_LOGIN = (
    r"(?:\b(?:log|sign)(?:ged|ed)?[ -]?(?:in|on)\b|anmelden|connexion|iniciar sesión"
    r"|تسجيل الدخول|登录|ログイン|войти)"
)
_LOGIN_WORD = re.compile(_LOGIN, re.I)
_LOGIN_TITLE = re.compile(rf"(?:^|[-|–—·:] )(?:please )?{_LOGIN}(?: required| to .*| [-|–—·].*|$)", re.I)
_LOGIN_DEMAND = re.compile(
    rf"(?:^|please |you (?:must|need to) (?:be )?){_LOGIN} to (?:continue|view|read|access|see)", re.I | re.M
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
        if named + worded + widget >= 2 or (len(text) <= _LONGEST_DEMAND and (named or worded)):
            return True
        return any(sign not in text for sign in _CHALLENGE_MARKUP.findall(self._markup))  # a quote is no sign

    def _is_login(self, titles: list[str], text: str) -> bool:
        named = any(map(_LOGIN_TITLE.search, titles))
        is_notice = len(text) <= _LONGEST_NOTICE
        if self._asks_password:
            return named or (is_notice and (not text or bool(_LOGIN_WORD.search(text))))
        if named and self._asks_name:
            return len(text) <= _LONGEST_DEMAND
        return is_notice and bool(_LOGIN_DEMAND.search(text))
