"""Mint the IRIs of things.

Each name is one form-encoded segment, as in KGLiDS. Encoding never leaves `@` or `#`, so IRIs
with those cannot clash with any that a user's names give.
"""

from functools import lru_cache
from urllib.parse import quote_plus

from pyoxigraph import NamedNode

RESOURCE = "http://kglids.org/resource/"
# A source of one of these names would share its IRI with something else.
RESERVED_NAMES = frozenset({"library", "loop", "conditional", "import", "userDefinedFunction"})

KNOWLEDGE_GRAPH = NamedNode(f"{RESOURCE}@graph")
LIBRARY_GRAPH = NamedNode(f"{RESOURCE}library")


@lru_cache(maxsize=4096)
def segment(name: str) -> str:
    encoded = quote_plus(name, errors="surrogateescape")
    # Resolvers would take these for steps in a path.
    return encoded.replace(".", "%2E") if encoded in (".", "..") else encoded


def resource(*names: str) -> NamedNode:
    return NamedNode(RESOURCE + "/".join(map(segment, names)))


def child(parent: NamedNode, name: str) -> NamedNode:
    return NamedNode(f"{parent.value}/{segment(name)}")


def aside(owner: NamedNode, label: str) -> NamedNode:
    """Name something that belongs to `owner` and has no name of the user's, such as its links."""
    return NamedNode(f"{owner.value}/@{label}")


def api(name: str) -> NamedNode:
    return resource("library", *name.split("."))
