"""`FOOTNOTES_DATABASE_URL`, as SQLAlchemy and psycopg each want it."""

from psycopg.conninfo import make_conninfo
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from config.errors import ConfigError
from config.phrases import say

# Left to the system, a server that has vanished from the network is noticed after hours.
_DEFAULTS = {
    "application_name": "footnotes",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
}


def url_of(location: str) -> URL:
    try:
        url = make_url(location)
    except (ArgumentError, ValueError) as error:
        raise ConfigError(say("storage.bad_url")) from error
    if not url.drivername.startswith("postgres"):
        raise ConfigError(say("storage.bad_url"))
    return url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query})


def conninfo_of(location: str) -> str:
    url = url_of(location)
    _, parameters = url.get_dialect()().create_connect_args(url)
    return make_conninfo(**parameters)
