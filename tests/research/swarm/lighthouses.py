"""Three things on three points. Nobody says what Skerry's lamp burned."""

from tests.fakes.searxng import result
from tests.fakes.site import article

THINGS, POINTS = ("Tarn", "Holm", "Skerry"), ("height", "year first lit", "lamp")
COMPARISON = "compare Tarn, Holm and Skerry on height, year first lit and lamp"
PAGES = {
    "tarn": (
        "The Tarn lighthouse",
        "The Tarn lighthouse is 41 metres tall. It was first lit in 1874.",
        "The lamp burned paraffin until 1952.",
    ),
    "holm": (
        "The Holm lighthouse",
        "The Holm lighthouse is 29 metres tall. It was first lit in 1901.",
        "The lamp at Holm has always been electric.",
    ),
    "skerry": (
        "The Skerry lighthouse",
        "The Skerry lighthouse is 18 metres tall, and was first lit in 1838.",
        "Unlike Skerry, Tarn has a lamp that can be seen from the mainland.",
        "The Marsh lighthouse nearby has a gas lamp.",
    ),
    "coast": ("Lights of the coast", "Sailors on this coast steer by three towers."),
}


def publish(site, searxng):
    """A search finds the page of each thing that it names, and the page that all have in common."""
    for name, page in PAGES.items():
        site.serve(f"/{name}", article(*page))
    searxng.results = lambda query: [
        result(site.url(f"/{name}"), query) for name in PAGES if name in f"{query.lower()} coast"
    ]
