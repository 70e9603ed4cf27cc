"""Every setting, typed and frozen. See docs/configuration.md."""

from pydantic import ValidationInfo, field_validator

from config.settings.alerts import Routes
from config.settings.crawl import CrawlSettings
from config.settings.gateway import AccessSettings, ChatSettings, LogSettings, RunSettings, ServerSettings
from config.settings.models import (
    USUAL_ENDPOINTS,
    BudgetSettings,
    Endpoints,
    EndpointSettings,
    ModelName,
    ModelSettings,
    PriceSettings,
    endpoint_of,
    require_endpoints,
)
from config.settings.monitor import MonitorSettings
from config.settings.platforms import DiscordSettings, SlackSettings, TelegramSettings
from config.settings.providers import McpName, McpServerSettings, ProviderSettings
from config.settings.research import ResearchSettings
from config.settings.search import SearchSettings
from config.settings.section import Section
from config.settings.storage import StorageSettings
from config.settings.web import AcquisitionSettings


class Settings(Section):
    server: ServerSettings = ServerSettings()
    logs: LogSettings = LogSettings()
    slack: SlackSettings = SlackSettings()
    telegram: TelegramSettings = TelegramSettings()
    discord: DiscordSettings = DiscordSettings()
    access: AccessSettings = AccessSettings()
    chat: ChatSettings = ChatSettings()
    runs: RunSettings = RunSettings()
    storage: StorageSettings = StorageSettings()
    routes: Routes = ()
    monitor: MonitorSettings = MonitorSettings()
    search: SearchSettings = SearchSettings()
    acquisition: AcquisitionSettings = AcquisitionSettings()
    crawl: CrawlSettings = CrawlSettings()
    providers: ProviderSettings = ProviderSettings()
    mcp: dict[McpName, McpServerSettings] = {}  # noqa: RUF012
    research: ResearchSettings = ResearchSettings()
    endpoints: Endpoints = {}  # noqa: RUF012
    models: ModelSettings = ModelSettings()
    prices: dict[ModelName, PriceSettings] = {}  # noqa: RUF012
    budgets: BudgetSettings = BudgetSettings()

    @field_validator("models")
    @classmethod
    def _models_have_endpoints(cls, models: ModelSettings, info: ValidationInfo) -> ModelSettings:
        if "endpoints" in info.data:
            require_endpoints(dict(models.named()), info.data["endpoints"])
        return models

    @field_validator("prices")
    @classmethod
    def _prices_have_endpoints(
        cls, prices: dict[str, PriceSettings], info: ValidationInfo
    ) -> dict[str, PriceSettings]:
        if "endpoints" in info.data:
            require_endpoints({(name,): name for name in prices}, info.data["endpoints"])
        return prices

    @property
    def secret_names(self) -> list[str]:
        """The variables that the settings themselves name as holding secrets."""
        keys = [each.key_variable for each in self.endpoints.values() if each.key_variable]
        return [*keys, *(name for server in self.mcp.values() for name in server.secret_names)]

    @property
    def endpoints_in_use(self) -> dict[str, EndpointSettings]:
        """Those that have a table, and the usual ones that `[models]` names without one."""
        implied = sorted({endpoint_of(name) for _, name in self.models.named()} - self.endpoints.keys())
        return self.endpoints | {
            name: EndpointSettings.model_validate(USUAL_ENDPOINTS[name]) for name in implied
        }
