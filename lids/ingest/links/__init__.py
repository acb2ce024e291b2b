"""Link what was described file by file. Links have named graphs of their own."""

from ...catalog.settings import Settings
from ...discovery.links.linker import adopt_column_links, link_columns
from ...graph import Writer
from ...graph.ledger import Ledger
from .notebooks import adopt_notebook_links, link_notebooks
from .votes import link_votes


def link(writer: Writer, ledger: Ledger, settings: Settings, *, progress: bool) -> None:
    """Bring all links up to date. Each linker remembers what it has seen, and does the rest."""
    link_votes(writer, link_notebooks(writer, ledger, progress=progress))
    link_columns(writer, ledger, settings, progress=progress)


def adopt_links(writer: Writer, ledger: Ledger) -> None:
    """Let each linker take the links that came with an import for its own."""
    adopt_notebook_links(writer, ledger)
    link_votes(writer, ledger.stamps("notebook"))
    adopt_column_links(writer, ledger)
