"""What the panel may change. The rest, such as which programs run and where tokens go, is the file's."""

from config.secrets import Secrets
from config.settings import Settings
from config.settings.crawl import CrawlSettings
from config.settings.models import BudgetSettings, ModelSettings
from config.settings.research import ResearchSettings

_AT_ONCE = {
    "models": " ".join(ModelSettings.model_fields),
    "budgets": " ".join(BudgetSettings.model_fields),
    "search": "providers searxng_url",
    "research": " ".join(ResearchSettings.model_fields),
    "runs": "plan_gate",
    "chat": "active_runs runs_per_hour",
    "crawl": " ".join(CrawlSettings.model_fields),
}
_AFTER_A_RESTART = {
    "runs": "second_reviewer at_once waiting auto_resume",
    "chat": "language timezone",
    "acquisition": "allowed_domains denied_domains contact robots browser cache_hours mode readers",
    "providers": "requests_per_run requests_per_day",
    "monitor": "interval_seconds stall_seconds low_credit low_credit_usd",
    "storage": "reports_mib keep_days",
}

SECTIONS = tuple(_AT_ONCE | _AFTER_A_RESTART)
TABLES = ("endpoints", "prices")
"""Their entries are stored whole, as in `endpoints.local`."""
PROVIDER_KEYS = tuple(name for name in Secrets.names() if name.endswith("_API_KEY"))
_READER_KEYS = ("FIRECRAWL_API_KEY", "JINA_API_KEY")


def keys_of(section: str) -> list[str]:
    names = f"{_AT_ONCE.get(section, '')} {_AFTER_A_RESTART.get(section, '')}".split()
    return [f"{section}.{name}" for name in names]


def is_editable(key: str) -> bool:
    section, name = path_of(key)
    return bool(name) if section in TABLES else key in keys_of(section)


def applies_at_once(key: str) -> bool:
    section, name = path_of(key)
    return section in TABLES or name in _AT_ONCE.get(section, "").split()


def path_of(key: str) -> tuple[str, str]:
    """A model's name may hold dots of its own."""
    section, _, name = key.partition(".")
    return section, name


def secret_names(settings: Settings) -> list[str]:
    """The keys of providers, endpoints and MCP servers. A platform's token is not among them."""
    own = (name for name in settings.secret_names if name not in Secrets.names())
    return list(dict.fromkeys([*PROVIDER_KEYS, *own]))


def secret_applies_at_once(name: str, settings: Settings) -> bool:
    of_servers = (each for server in settings.mcp.values() for each in server.secret_names)
    return name not in (*_READER_KEYS, *of_servers)
