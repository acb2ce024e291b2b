"""An imported graph may name any server, and to contact one hands it the user's password."""

from collections.abc import Iterable

from ..errors import LidsError
from ..graph import View
from ..graph.ledger import Ledger
from ..tables.location import is_within
from ..tables.sources import is_url


def only_imported(view: View, paths: Iterable[str]) -> set[str]:
    """Return the URLs among a graph's `paths` that no ingest of the user's own has been to."""
    urls = set(filter(is_url, paths))
    if not urls:
        return urls
    ledger = Ledger.from_graph(view)
    return {url for url in urls if not any(is_within(url, own) for own in ledger.servers)}


def refuse_imported(view: View, paths: Iterable[str]) -> None:
    if urls := only_imported(view, paths):
        raise LidsError(
            f"{min(urls)} is known only from an import, and is not contacted. "
            "If you trust it, ingest it into this graph first."
        )
