"""Name each feature by its definition, without the signs that XGBoost and LightGBM refuse."""

from .links import Links
from .plan import Feature, Link, Plan, Route

_UNITS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "minute": 60, "second": 1}


def name_feature(plan: Plan, links: Links, feature: Feature) -> str:
    value, path = feature.value, _name_route(links, feature.route)
    suffix = f" in last {_name_window(feature.window)}" if feature.window else ""
    if value:
        subject = ".".join([*path, *(_name_parent(links, link) for link in value.lookups)])
        cell = ".".join(filter(None, [subject, value.time.name if value.time else value.column]))
        if feature.route.children:
            late = plan.timings[value.table].late.get(value.column, ())
            if late and (not value.time or feature.aggregate == "count"):
                suffix += f" by {' and '.join(time.name for time in late)}"
            cell = f"days_until({cell})" if value.time else cell
    if not value or feature.aggregate == "count":
        cell = ".".join(path)
    if feature.aggregate == "share":
        cell += f" = {feature.category!r}"
    return cell if feature.aggregate == "value" else f"{feature.aggregate}({cell}){suffix}"


def _name_route(links: Links, route: Route) -> list[str]:
    path = []
    for hop in route.hops:
        path += [f"latest({_name_child(links, hop.latest)})"] if hop.latest else []
        path.append(_name_parent(links, hop.link))
    return path + [_name_child(links, link) for link in route.children]


def _has_twin(links: Links, link: Link) -> bool:
    twins = [other for other in links.up(link.child) if other.parent == link.parent]
    return len(twins) > 1 or link.parent == link.child


def _name_parent(links: Links, link: Link) -> str:
    """Two keys to one table, as from and to are, go by their own names."""
    return "+".join(link.columns) if _has_twin(links, link) else link.parent


def _name_child(links: Links, link: Link) -> str:
    return f"{link.child}({'+'.join(link.columns)})" if _has_twin(links, link) else link.child


def _name_window(seconds: int) -> str:
    unit = next(name for name, length in _UNITS.items() if seconds % length == 0)
    count = seconds // _UNITS[unit]
    return unit if count == 1 else f"{count} {unit}s"
