import lids


def test_check_and_report_take_a_graph_in_place_of_its_name(lake):
    cities = "city\nOslo\nLima\nRome\n"
    graph = lids.KnowledgeGraph("trips")
    files = {"cities.csv": cities, "visits.csv": cities + 3 * "Oslo\nLima\nRome\n"}
    graph.ingest(lake(files), jobs=0, progress=False)
    assert lids.check(graph, against=graph, jobs=0).issues.equals(
        lids.check("trips", against="trips", jobs=0).issues
    )
    assert lids.check("visits", graph=graph).issues.equals(
        lids.check("visits", graph="trips").issues
    )
    assert "cities" in lids.report(graph, jobs=0).to_html()
    assert "visits" in lids.report("visits", graph=graph).to_html()
