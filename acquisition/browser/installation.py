"""Whether there is a browser to start."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from acquisition.transport.failures import RequestFailed
from config.phrases import Phrase, say
from config.settings.web import AcquisitionSettings

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def unavailable(why: Phrase) -> RequestFailed:
    return RequestFailed(why, code="browser_unavailable")


def find_chromium(settings: AcquisitionSettings) -> str:
    if not settings.browser:
        raise unavailable(say("browser.switched_off"))
    if sys.platform == "win32":
        raise unavailable(say("browser.not_on_windows"))
    if not find_spec("playwright"):
        raise unavailable(say("browser.no_playwright"))
    named = settings.browser_path
    for name in [str(Path(named).expanduser())] if named else _NAMES:
        if found := shutil.which(name):
            return found
    raise unavailable(say("browser.bad_path", path=named) if named else say("browser.no_chromium"))
