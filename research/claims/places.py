"""The other names of countries and languages, from the Unicode locale data."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from research.claims.vocabulary import fold, vocabulary

_ENGLISH = {
    "US": "US|USA|America|American|Americans|United States of America",
    "GB": "UK|Britain|Great Britain|British",
    "EU": "EU",
    "UN": "UN",
    "FR": "French",
    "NL": "Dutch|Holland",
    "CH": "Swiss",
    "ES": "Spanish",
    "DK": "Danish",
    "PL": "Polish",
    "IE": "Irish",
    "GR": "Greek",
    "FI": "Finnish",
    "NO": "Norwegian",
    "TR": "Turkey|Turkish",
}


def other_names(name: str, ours: str, theirs: str) -> set[str]:
    """`name` is in the language `ours`, and the results, folded, are in `theirs`."""
    keys = [key for key, names in _names(ours).items() if fold(name) in names]
    return {other for key in keys for other in _names(theirs).get(key, ())}


@cache
def places(code: str) -> frozenset[str]:
    """The countries, and the cities that name a time zone, folded. Not those that are also common words."""
    keyed = _names(code).items()
    found = (names for key, names in keyed if "/" in key or (len(key) == 2 and key.isupper()))
    return frozenset().union(*found) - vocabulary(code).also_common


@cache
def _names(code: str) -> Mapping[str, set[str]]:
    from babel import Locale

    locale = Locale(code)
    names: dict[str, set[str]] = defaultdict(set)
    for key, name in (*locale.territories.items(), *locale.languages.items()):
        names[key].add(fold(name))
    for number, name in locale.days["format"]["wide"].items():
        names[f"day {number}"].add(fold(name))
    for zone, entry in locale.time_zones.items():
        names[zone].add(fold(entry.get("city", "")) or fold(_city(zone)))
    if code == "en":
        for key, more in _ENGLISH.items():
            names[key].update(fold(more).split("|"))
        for zone in map(
            str, Locale("ar").time_zones
        ):  # English leaves out the cities that a zone's id spells
            names[zone].add(fold(_city(zone)))
    return dict(names)


def _city(zone: str) -> str:
    return zone.rpartition("/")[2].replace("_", " ")
