"""The operator's lists of allowed and denied domains."""

from acquisition.urls import within
from config.phrases import Phrase, say
from config.settings.web import AcquisitionSettings


def denial(host: str, settings: AcquisitionSettings) -> Phrase | None:
    if any(within(host, domain) for domain in settings.denied_domains):
        return say("fetch.domain_denied", host=host)
    if settings.allowed_domains and not any(within(host, domain) for domain in settings.allowed_domains):
        return say("fetch.domain_not_allowed", host=host)
    return None
