import pytest

from lids.graph import GraphFolder
from lids.server.answers import Question, answer, spreadsheet
from lids.server.copies import Copy
from lids.server.formats import FOR_ROWS, FOR_TRIPLES
from lids.server.limits import MEGABYTE, RefusedError
from tests.server.running import store

SELECT, CONSTRUCT = "SELECT * { ?s ?p ?o }", "CONSTRUCT WHERE { ?s ?p ?o }"


@pytest.mark.parametrize("rows", [1, 400])
def test_an_answer_one_byte_over_the_limit_is_refused_and_never_cut(rows):
    store("g", {"urn:g": [f"<urn:s> <urn:p> <urn:o{n}>" for n in range(rows)]})
    view = GraphFolder("g").view()
    copy = Copy(str(view.folder / "store"), str(view.folder))
    for write, query, accept in [
        *((answer, SELECT, accept) for accept in FOR_ROWS),
        *((answer, "ASK {}", accept) for accept in FOR_ROWS),
        *((answer, CONSTRUCT, accept) for accept in FOR_TRIPLES),
        (spreadsheet, SELECT, ""),
    ]:
        question = Question(query, "urn:base", accept)
        size = len(write(copy, question, 1).body)
        with pytest.raises(RefusedError, match="size limit"):
            write(copy, question, (size - 1) / MEGABYTE)
