"""The presenter of each kind of run."""

from gateway.crawls.presenter import CrawlPresenter
from gateway.inquiry.presenter import InquiryPresenter
from gateway.libraries.presenter import LibraryPresenter
from gateway.runs.presenter import Presenter
from gateway.watches.presenter import SiteCheckPresenter
from storage.runs.model import Run

_PRESENTERS: dict[str, Presenter] = {
    "research": InquiryPresenter(),
    "swarm": InquiryPresenter(),
    "crawl": CrawlPresenter(),
    "library": LibraryPresenter(),
    "watch": SiteCheckPresenter(),
}


def presenter_of(run: Run) -> Presenter:
    return _PRESENTERS[run.kind]
