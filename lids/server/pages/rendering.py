"""The templates. Whatever they are given is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...wording import counted
from . import wording

_TEMPLATES = Environment(
    loader=PackageLoader("lids.server"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    address=wording.address,
    clip=wording.clip,
    counted=counted,
    link_of=wording.link_of,
    percent=wording.percent,
    short_name=wording.short_name,
    value=wording.value,
    title_of=lambda query: next(
        (line[2:] for line in query.splitlines() if line.startswith("# ")), "A query"
    ),
)


def render(template: str, **content: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render({"asked": (), **content})
