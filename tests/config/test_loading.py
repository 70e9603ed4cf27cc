import pytest

from config.addresses import Account, Address
from config.errors import ConfigError
from config.loading import load

FILE = """\
# Équipe de recherche
[access]
admins = ["slack:U012AB3CD"]
allow = ["slack:*", "telegram:-1001234567890"]

[[routes]]
name = "ops"
to = "telegram:-1001234567890/7"
events = ["run.*"]
"""


@pytest.fixture
def configure(tmp_path):
    def configure(file=None, env_file=None, **environment):
        for name, content in (("footnotes.toml", file), (".env", env_file)):
            if content is not None:
                (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load({"FOOTNOTES_HOME": "data", **environment}, tmp_path)

    return configure


def saved_as(text):
    return {
        "clean": text.encode(),
        "byte-order mark": text.encode("utf-8-sig"),
        "CRLF": text.replace("\n", "\r\n").encode(),
        "CR": text.replace("\n", "\r").encode(),
        "UTF-16": text.replace("\n", "\r\n").encode("utf-16"),
        "no last line end": text.strip().encode(),
    }


def test_no_file_is_needed(configure, tmp_path):
    configuration = configure()
    assert (configuration.file, configuration.home) == (None, tmp_path / "data")
    assert configuration.settings.monitor.interval_seconds == 15


@pytest.mark.parametrize("way", saved_as(""))
def test_files_read_alike_however_they_were_saved(configure, way):
    env_file = 'TELEGRAM_BOT_TOKEN=1:abc\nexport SLACK_BOT_TOKEN = "xoxb-$1" # ours\n'
    configuration = configure(saved_as(FILE)[way], saved_as(env_file)[way])

    assert configuration.settings.access.admins == (Account("slack", "U012AB3CD"),)
    assert configuration.settings.routes[0].to == Address("telegram", "-1001234567890", "7")
    assert configuration.secrets.telegram_bot_token == "1:abc"
    assert configuration.secrets.slack_bot_token == "xoxb-$1"


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (
            "[monitor]\ninterval_second = 5",
            "`monitor.interval_second`: there is no such name. Did you mean `interval_seconds`?",
        ),
        ("[moniter]\ninterval_seconds = 5", "Did you mean `monitor`?"),
        ("[monitor]\ninterval_seconds = 301", "`monitor.interval_seconds`: it must be 300 or less."),
        ("[monitor]\nstall_seconds = '3m'", "`3m` is not a whole number"),
        ("stall_seconds = 60", "belongs in the section `monitor`"),
        ("[search]\nproviders = ['duckducko']", "Did you mean `duckduckgo`?"),
        ("[[routes]]\nname = 'ops'\nto = -1001234567890", '`"telegram:-1001234567890"`'),
        ("[access]\nadmins = [1001]", "`access.admins[0]`: `1001` does not say which platform"),
        ("[access]\nallow = ['slack:#general']", "not a Slack id"),
        (
            "[[routes]]\nname = 'ops'\ntoo = 'terminal'",
            "`routes[0].too`: there is no such name. Did you mean `to`?",
        ),
        ("[routes]\nname = 'ops'\nto = 'terminal'", "double brackets"),
        ("[slack]\nbot_token = 'xoxb-123'", "Set `SLACK_BOT_TOKEN` in the environment"),
        (
            "\n[server]\nlisten = “127.0.0.1:1”",
            "line 3: this is not valid TOML (Invalid value). Replace the curly",
        ),
        ("[acquisition]\nbrowser = True", "in small letters"),
        ("[server]\nlisten\u00a0= '127.0.0.1:1'", "invisible character"),
        ("[server]\nlisten = 8470", "not a host and a port"),
        ("[chat]\ntimezone = 'Europe/Berln'", "`Europe/Berlin`"),
        ("\n# Équipe".encode("cp1252"), "line 2: this is not UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_with_its_name_the_cause_and_the_mend(configure, file, expected):
    with pytest.raises(ConfigError) as refusal:
        configure(file)
    assert expected in str(refusal.value)
    assert "footnotes.toml" in str(refusal.value)
    assert "xoxb" not in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("bing, wikipedia", ("bing", "wikipedia")), ('["bing"]', ("bing",)), ("['bing']", ("bing",)), ("", ())],
)
def test_a_variable_overrides_a_list(configure, typed, expected):
    settings = configure("[search]\nproviders = ['searxng']", FOOTNOTES_SEARCH__PROVIDERS=typed).settings
    assert settings.search.providers == expected


def test_the_process_outranks_the_env_file_and_an_empty_variable_is_unset(configure):
    settings = configure(
        env_file="FOOTNOTES_RUNS__AT_ONCE=2\nFOOTNOTES_RUNS__WAITING=3",
        FOOTNOTES_RUNS__AT_ONCE="7",
        FOOTNOTES_SERVER__PUBLIC_URL="",
    ).settings
    assert (settings.runs.at_once, settings.runs.waiting, settings.server.public_url) == (7, 3, None)


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({"FOOTNOTES_MONITOR__STALL": "60"}, "FOOTNOTES_MONITOR__STALL: `monitor.stall`"),
        ({"FOOTNOTES_MONITOR_STALL_SECONDS": "60"}, "`FOOTNOTES_MONITOR__STALL_SECONDS`"),
        ({"FOOTNOTES_CONFIG": "absent.toml"}, "absent.toml cannot be read"),
        ({"SLACK_BOT_TOKEN": "xoxb-1 2"}, "`SLACK_BOT_TOKEN` holds a space"),
        ({"SLACK_BOT_TOKEN": "a", "SLACK_BOT_TOKEN_FILE": "b"}, "Keep one"),
        ({"SLACK_BOT_TOKEN_FILE": "absent"}, "`SLACK_BOT_TOKEN_FILE`: absent cannot be read"),
    ],
)
def test_a_wrong_variable_is_named(configure, environment, expected):
    with pytest.raises(ConfigError) as refusal:
        configure(**environment)
    assert expected in str(refusal.value)


def test_a_broken_env_line_is_named_without_its_secret(configure):
    with pytest.raises(ConfigError, match="line 3") as refusal:
        configure(env_file="A=1\n\nSLACK_BOT_TOKEN: xoxb-123\n")
    assert "xoxb" not in str(refusal.value)


def test_a_secret_can_come_from_a_file(configure, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbf1:abc\r\n")
    assert configure(TELEGRAM_BOT_TOKEN_FILE=str(tmp_path / "token")).secrets.telegram_bot_token == "1:abc"


def test_a_misspelt_secret_is_pointed_out(configure):
    [warning] = configure(env_file="TELEGRAM_BOT_TOKN=1:abc").warnings
    assert "Did you mean `TELEGRAM_BOT_TOKEN`?" in warning.render()
