"""The page of a dataset or a database: its tables, its notebooks and a diagram of its keys."""

from collections import Counter

from ...ontology.iris import RESOURCE
from ...ontology.terms import KGLIDS
from .key_diagram import draw_keys
from .keys import read_keys
from .listings import CONCERNS, TITLES
from .reading import Given, Page, Reader, item_of


def page(reader: Reader, given: Given) -> Page:
    dataset = item_of(given)
    facts = reader.facts(dataset, KGLIDS.Dataset)
    members = reader.ask("pages/members", dataset=dataset)
    tables = [member for member in members if member.rows is not None]
    own = {table.iri for table in tables}
    keys = [key for key in read_keys(reader, own) if key.parent or key.own.table.iri in own]
    ends = [{k.own.table, k.parent.table} if k.parent else {k.own.table} for k in keys]
    wanted = RESOURCE + given.get("table", "")
    chosen = next((table for pair in ends for table in pair if table.iri == wanted), None)
    near = [k for k, pair in zip(keys, ends, strict=True) if not chosen or chosen in pair]
    primary = [key for key in keys if not key.parent]
    return "dataset", {
        "iri": dataset.value,
        "facts": facts,
        "tables": tables,
        "degrees": Counter(
            table.iri
            for key, pair in zip(keys, ends, strict=True)
            for table in pair
            if key.parent and key.is_in_force
        ),
        "notebooks": [member for member in members if member.rows is None],
        "concerns": {
            TITLES[kind]: [each for each in reader.keep(listing) if each.dataset == dataset.value]
            for kind, listing in CONCERNS.items()
        },
        "chosen": chosen,
        "keys": near,
        "has_inferred": any(key.certainty is not None for key in keys),
        "diagram": draw_keys(near, primary, dataset.value),
    }
