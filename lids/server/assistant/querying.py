"""An assistant's own query. Apart from the other tools, whose imports would take up its time."""

from itertools import islice

from ...graph.view import tabulate, to_python
from ...ontology.iris import RESOURCE
from ..answers import Question, running
from ..copies import Copy
from .shortening import to_json


def sparql(copy: Copy, query: str, limit: int) -> str:
    with running(copy, Question(query, RESOURCE)) as result:
        columns, found = tabulate(result)
        rows = [[*map(to_python, row)] for row in islice(found, limit + 1)]
    more = f"There are over {limit:,} rows. Narrow the query, count, or use ORDER BY and OFFSET."
    return to_json({"columns": columns, "rows": rows[:limit]}, more * (len(rows) > limit))
