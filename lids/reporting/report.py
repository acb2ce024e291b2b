"""What `lids.report` returns."""

import html
import os
from collections.abc import Hashable, Sequence
from pathlib import Path

from ..errors import LidsError
from ..explore.report.saving import file_stem
from ..outputs import is_marked, make_folder, writing
from ..tables.location import PathLike
from ..wording import counted, listed
from .checking import check_tables
from .contents import Contents
from .exploring import explore_tables, find_focus
from .page import write_page

_FRAME_STYLE = "width: 100%; height: 80vh; min-height: 480px; border: 1px solid #8884"


class FirstLook:
    """One page on a database or a table. In Jupyter it shows itself.

    Attributes
    ----------
    name : str
    summary : str
        How much was found, in a sentence.
    unread : dict
        Why each file or table that could not be read was not, by its name.
    """

    def __init__(self, contents: Contents, focus: Sequence[Hashable], *, everything: bool) -> None:
        chosen = find_focus(contents, focus)
        checked = check_tables(contents, everything=everything)
        explored, unexplored = explore_tables(contents, chosen, everything=everything)
        self.name, self.unread = contents.name, contents.unread
        self._sources = [table.path for table in contents.tables]
        self._page = write_page(contents, checked, explored, unexplored, everything=everything)
        severities = checked.report.issues["severity"].tolist()
        counts = {"table": len(contents.tables)}
        foreign = sum(bool(key.parent) for key in contents.keys)
        counts |= {"foreign key": foreign} if foreign or contents.analysis else {}  # if sought
        counts |= {each: severities.count(each) for each in ("error", "warning")}
        counts["finding"] = sum(len(each.findings) for each in explored)
        self.summary = f"{listed(counted(count, noun) for noun, count in counts.items())}."
        if unchecked := len(contents.tables) - len(checked.tables):
            self.summary += f" Not checked: {counted(unchecked, 'table')}."

    def to_html(self) -> str:
        """Return the page.

        Examples
        --------
        >>> lids.report("shop").to_html()[:15]  # doctest: +SKIP
        '<!doctype html>'
        """
        return self._page

    def save(self, path: PathLike | None = None) -> Path:
        """Write the page, and return its path.

        Parameters
        ----------
        path : path, optional
            A file, or a folder that exists. By default NAME-report.html, in the current folder.
            Only a page that LiDS wrote, or an HTML file that you name, is replaced.

        Examples
        --------
        >>> lids.report("shop").save()  # doctest: +SKIP
        PosixPath('shop-report.html')
        """
        out = Path(path or "").expanduser()
        if is_folder := os.path.isdir(out):  # noqa: PTH112 - these never raise
            out /= f"{file_stem(self.name)}-report.html"
        is_named_page = not is_folder and out.suffix.lower() in (".html", ".htm")
        if os.path.lexists(out) and not is_named_page and not is_marked(out):
            raise LidsError(
                f"{out} is there already, and is not as LiDS left it. Give another name."
            )
        make_folder(out.parent)
        with writing(out, self._sources) as draft:
            draft.write_text(self._page, "utf-8", errors="replace")
        return out

    def __repr__(self) -> str:
        return f"A first look at {self.name}: {self.summary}"

    def _repr_html_(self) -> str:
        """A frame keeps the page's styles from the notebook, and the base keeps its links in it."""
        page = html.escape(self._page.replace("<head>", '<head><base href="about:srcdoc">', 1))
        return (
            f'<iframe sandbox title="LiDS report" style="{_FRAME_STYLE}" srcdoc="{page}"></iframe>'
        )
