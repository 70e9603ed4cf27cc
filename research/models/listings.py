"""What can be known of a model without calling it: where it runs, its price and its context window."""

from dataclasses import dataclass
from ipaddress import ip_address
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from config.settings import Settings
from config.settings.models import usual_provider
from research.models.choice import FREE, Candidate, Price, Reach

if TYPE_CHECKING:
    from decimal import Decimal

    from genai_prices.types import TieredPrices

_SELF_HOSTED_WINDOW = 4096  # Ollama's default, past which it cuts a prompt without a word
_UNLISTED_WINDOW = 16_384
_WIDEST_DEFAULT_WINDOW = 128_000
_PRIVATE_SUFFIXES = (".local", ".internal", ".lan", ".home.arpa")


@dataclass(frozen=True)
class _Listing:
    price: Price | None
    context_window: int


def describe(settings: Settings, name: str) -> Candidate:
    endpoint_name, _, model = name.partition("/")
    endpoint = settings.endpoints_in_use[endpoint_name]
    reach = reach_of(endpoint.base_url)
    if reach == "internet":
        listing = _look_up(endpoint.base_url, model, endpoint.context_window)
    else:
        listing = _Listing(FREE, _SELF_HOSTED_WINDOW)
    stated = settings.prices.get(name)
    return Candidate(
        endpoint=endpoint_name,
        model=model,
        kind=endpoint.kind,
        base_url=endpoint.base_url,
        reach=reach,
        context_window=endpoint.context_window or listing.context_window,
        sees_images=endpoint.sees_images,
        price=Price(input=stated.input, output=stated.output) if stated else listing.price,
    )


def reach_of(base_url: str) -> Reach:
    """Judged by the address as written, since admitting a run cannot wait for a lookup."""
    host = (urlsplit(base_url).hostname or "").removesuffix(".")
    try:
        address = ip_address(host)
    except ValueError:
        if host == "localhost":
            return "machine"
        is_bare_name = host[:1].isalpha() and "." not in host  # such as a container's
        return "network" if is_bare_name or host.endswith(_PRIVATE_SUFFIXES) else "internet"
    if address.is_loopback or address.is_unspecified:
        return "machine"
    return "internet" if address.is_global else "network"


def _look_up(base_url: str, model: str, stated_window: int | None) -> _Listing:
    from genai_prices import Usage, calc_price  # slow to import: see `warm`

    try:
        if provider := usual_provider(base_url):
            found = calc_price(Usage(), model, provider_id=provider)
        else:
            found = calc_price(Usage(), model, provider_api_url=base_url)
    except LookupError:
        return _Listing(None, _UNLISTED_WINDOW)
    window = stated_window or min(found.model.context_window or _UNLISTED_WINDOW, _WIDEST_DEFAULT_WINDOW)
    rates = (found.model_price.input_mtok, found.model_price.output_mtok)
    if rates[0] is None or rates[1] is None:
        # The table gives no rates for a free model, nor for one that is billed in some other way.
        return _Listing(FREE if model.endswith(":free") else None, window)
    return _Listing(Price(input=_dearest(rates[0], window), output=_dearest(rates[1], window)), window)


def _dearest(rate: "Decimal | TieredPrices", window: int) -> float:
    """The highest rate that a prompt within the window can meet."""
    from genai_prices.types import TieredPrices

    if isinstance(rate, TieredPrices):
        rate = max([rate.base, *(tier.price for tier in rate.tiers if tier.start < window)])
    return float(rate)
