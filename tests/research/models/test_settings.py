import pytest

from config.errors import ConfigError
from config.loading import load

LOCAL = '[endpoints.local]\nbase_url = "http://127.0.0.1:11434/v1"\n'


@pytest.fixture
def configure(tmp_path):
    def configure(text, **environment):
        (tmp_path / "footnotes.toml").write_text(text)
        return load({"FOOTNOTES_HOME": "data", **environment}, tmp_path)

    return configure


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            LOCAL + '[models]\nwriter = "locl/qwen3"',
            "`models.writer`: There is no endpoint `locl`. Did you mean `local`?",
        ),
        (
            LOCAL + '[models]\nfallback = ["local/a", "groq/b"]',
            "`models.fallback[1]`: There is no endpoint `groq`. Add",
        ),
        (LOCAL + '[models]\ndefault = "qwen3"', "Write both, as in `local/qwen3`"),
        (LOCAL + '[models]\nwritter = "local/a"', "Did you mean `writer`?"),
        (LOCAL + '[prices]\n"locl/a" = { input = 1, output = 2 }', "Did you mean `local`?"),
        (LOCAL + '[prices]\n"local/a" = { input = 1 }', "`prices.local/a.output`"),
        (LOCAL + '[prices]\n"local/a" = { input = -1, output = 1 }', "`prices.local/a.input`"),
        (LOCAL + 'key_variable = "OPENAI_API_KEY"', "is never sent to this address"),
        (LOCAL + 'key_variable = "SLACK_BOT_TOKEN"', "is never sent to this address"),
        (LOCAL + 'key_variable = "sk-hunter2"', "the name of a variable"),
        (LOCAL + 'api_key = "sk-hunter2"', "keys do not go in this file"),
        ('[endpoints.local]\nbase_url = "http://me:hunter2@127.0.0.1/v1"', "Leave the user"),
        ('[endpoints.local]\nkind = "openai"', "`endpoints.local.base_url`"),
        ('[endpoints."a/b"]\nbase_url = "http://127.0.0.1"', "cannot name an endpoint"),
        ("[budgets]\nrun_usd = nan", "`budgets.run_usd`"),
    ],
)
def test_a_mistake_is_refused_with_its_key_and_its_mend_and_no_secret(configure, text, expected):
    with pytest.raises(ConfigError) as refusal:
        configure(text)
    assert expected in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/v1/messages/"])
def test_an_address_is_understood_however_much_of_it_was_pasted(configure, path):
    settings = configure(f'[endpoints.Local]\nbase_url = "http://127.0.0.1:11434{path}"').settings
    assert settings.endpoints["local"].base_url == "http://127.0.0.1:11434/v1"


def test_a_key_alone_switches_nothing_on(configure):
    assert configure("", OPENAI_API_KEY="sk-123456").settings.endpoints_in_use == {}


def test_a_usual_provider_needs_only_to_be_named(configure):
    configuration = configure('[models]\ndefault = "Anthropic/claude-sonnet-4-5"')
    [endpoint] = configuration.settings.endpoints_in_use.values()
    assert (endpoint.kind, endpoint.key_name) == ("anthropic", "ANTHROPIC_API_KEY")
    assert configuration.warnings == ()


@pytest.mark.parametrize(
    "url", ["http://api.openai.com/v1", "https://api.openai.com.example/v1", "https://api.openai.com:8443"]
)
def test_a_usual_key_does_not_follow_the_name_to_another_address(configure, url):
    assert configure(f'[endpoints.openai]\nbase_url = "{url}"').settings.endpoints["openai"].key_name is None


def test_an_endpoints_own_key_is_read_and_redacted_like_any_secret(configure, tmp_path):
    (tmp_path / "key").write_text("plain-words\n")
    configuration = configure(
        LOCAL + 'key_variable = "OPENAI_API_KEY2"', OPENAI_API_KEY2_FILE=str(tmp_path / "key")
    )
    assert configuration.secrets.named("OPENAI_API_KEY2") == "plain-words"
    assert configuration.secrets.redact("not plain-words") == "not [redacted]"
    assert configuration.warnings == ()


def test_the_environment_alone_can_set_up_a_model(configure):
    settings = configure(
        "",
        FOOTNOTES_ENDPOINTS__LOCAL__BASE_URL="http://ollama:11434",
        FOOTNOTES_MODELS__DEFAULT="local/qwen3:8b",
        FOOTNOTES_MODELS__FALLBACK="local/a, local/b",
    ).settings
    assert [name for _, name in settings.models.named()] == ["local/qwen3:8b", "local/a", "local/b"]
