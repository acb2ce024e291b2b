"""The templates. Whatever they are given is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...wording import counted
from . import wording
from .editor import link_to
from .figures import in_one_style

TEMPLATES = Environment(
    loader=PackageLoader("lids.server"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(
    address=wording.address,
    clip=wording.clip,
    counted=counted,
    editor_link=link_to,
    id_of=wording.id_of,
    link_of=wording.link_of,
    percent=wording.percent,
    short_name=wording.short_name,
    number=lambda value: in_one_style(value)[0],
    title_of=lambda query: next(
        (line[2:] for line in query.splitlines() if line.startswith("# ")), "A query"
    ),
)


def render(template: str, **content: Any) -> str:
    return TEMPLATES.get_template(f"{template}.html").render({"asked": (), **content})
