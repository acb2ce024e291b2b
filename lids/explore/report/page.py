"""Write a story as one HTML page that needs nothing else, and runs no script."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .. import sentences
from ..agent.views import TableView
from ..exploration import Exploration
from .sections import Section, Sections

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"marked": sentences.html, "base64": lambda data: b64encode(data).decode()}


def write_page(exploration: Exploration, story: Sections, *, is_fragment: bool = False) -> str:
    """A fragment is for Jupyter, which has a page already."""

    def branches(view: TableView | None) -> list[Section]:
        """The steps that were taken from a view."""
        return [s for s in story.steps if s.step and s.step.view.parent is view]

    return _TEMPLATES.get_template("tour.html" if is_fragment else "page.html").render(
        name=exploration.subject.source.name,
        story=story,
        root=exploration.steps[0].shown[0],
        branches=branches,
    )
