"""Every setting, typed and frozen. See docs/configuration.md."""

from typing import Literal

from config.settings.alerts import MonitorSettings, Routes
from config.settings.gateway import AccessSettings, ChatSettings, LogSettings, RunSettings, ServerSettings
from config.settings.platforms import DiscordSettings, SlackSettings, TelegramSettings
from config.settings.research import EndpointSettings, ResearchSettings
from config.settings.section import Section
from config.settings.web import AcquisitionSettings, SearchSettings

ModelRole = Literal["default", "planner", "executor", "critic", "writer", "verifier"]


class Settings(Section):
    server: ServerSettings = ServerSettings()
    logs: LogSettings = LogSettings()
    slack: SlackSettings = SlackSettings()
    telegram: TelegramSettings = TelegramSettings()
    discord: DiscordSettings = DiscordSettings()
    access: AccessSettings = AccessSettings()
    chat: ChatSettings = ChatSettings()
    runs: RunSettings = RunSettings()
    routes: Routes = ()
    monitor: MonitorSettings = MonitorSettings()
    search: SearchSettings = SearchSettings()
    acquisition: AcquisitionSettings = AcquisitionSettings()
    research: ResearchSettings = ResearchSettings()
    endpoints: dict[str, EndpointSettings] = {}  # noqa: RUF012
    models: dict[ModelRole, str] = {}  # noqa: RUF012
