"""Read a dataset's facts from a Croissant file, as Kaggle, Hugging Face and OpenML write them."""

import re
from typing import Any

from ...tables.location import Location
from .entries import DatasetFacts
from .metadata import Json, to_date, to_integer, to_text, unique

_NAMESPACE = "mlcommons.org/croissant"
_CONTEXT_BYTES = 16 << 10
_FILE_NAME = re.compile(r".*(?:croissant.*\.json(?:ld)?|metadata\.json)", re.IGNORECASE)
_KAGGLE_URL = re.compile(
    r"kaggle\.com/(?:datasets/(?:organizations/)?(?P<owner>[^/?#]+)|c|competitions)"
    r"/(?P<slug>[^/?#]+)(?:/versions/(?P<version>\d{1,9}))?"
)


def may_be_croissant(file_name: str) -> bool:
    return _FILE_NAME.fullmatch(file_name) is not None


def begins_as_croissant(location: Location) -> bool:
    """The context comes first, so that other JSON files need not be read whole."""
    return _NAMESPACE.encode() in location.head(_CONTEXT_BYTES).replace(b"\\/", b"/")


def is_croissant(content: Json) -> bool:
    marks = (content.get(key) for key in ("conformsTo", "dct:conformsTo", "@context"))
    return any(_NAMESPACE in str(mark) for mark in marks)


def croissant_facts(content: Json) -> DatasetFacts:
    links = " ".join(_texts(content.get("url")) + _texts(content.get("sameAs")))
    found = next(filter(None, map(_KAGGLE_URL.search, links.split())), None)
    address = found.groupdict() if found else {}
    is_competition = True if found and not address["owner"] else None
    number = to_integer(content.get("identifier")) if address.get("owner") else None
    keywords = (word for text in _texts(content.get("keywords")) for word in text.split(","))
    return DatasetFacts(
        slug=address.get("slug"),
        owner=address.get("owner"),
        version=to_integer(address.get("version")),
        is_competition=is_competition,
        title=next(iter(_texts(content.get("name"))), None),
        description=next(iter(_texts(content.get("description"))), None),
        licences=unique(_texts(content.get("license"))),
        # Kaggle gives a tag's whole path, as in "subject > health > cancer".
        tags=unique(word.rpartition(">")[2].strip() for word in keywords),
        date=to_date(content.get("datePublished")),
        ids=(f"dataset/{number}",) if number else (),
    )


def _texts(value: Any) -> list[str]:
    """JSON-LD allows a text, an object that has a name, or a list of either."""
    items = value if isinstance(value, list) else [value]
    named = (
        item.get("name") or item.get("@value") or item.get("url") if type(item) is dict else item
        for item in items
    )
    return list(filter(None, map(to_text, named)))
