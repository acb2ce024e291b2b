"""Time the ingest of a dump that make_dump.py wrote, and the calls on its graph.

python benchmarks/dump.py DUMP [--spark MASTER]
"""

import argparse
import shutil
import time
from pathlib import Path

from timing import fresh_home, lids, measure, size_on_disk

import lids as package

PER_KIND = """
SELECT ?kind (COUNT(*) AS ?things) WHERE {
  VALUES ?kind { kglids:Dataset kglids:Table kglids:Column kglids:Pipeline kglids:Statement }
  ?thing a ?kind
} GROUP BY ?kind"""


def calls(graph):
    table = graph.get_tables_info().iloc[7]
    other, dataset = graph.get_tables_info().iloc[8]["path"], table["dataset"]
    classifier = graph.search_classifier().iloc[0]
    return {
        "show_graph_info": [],
        "get_datasets_info": [],
        "get_tables_info": [],
        "get_table_info": [table],
        "search_tables_on": [[["age", "year"], ["sex"]]],
        "recommend_k_unionable_tables": [table["path"]],
        "recommend_k_joinable_tables": [table["path"]],
        "get_path_between_tables": [table["path"], other, 2],
        "get_pipelines_info": [],
        "get_most_recent_pipeline": [],
        "get_top_k_scoring_pipelines_for_dataset": [dataset, 5],
        "get_pipelines_calling_libraries": [["pandas.read_csv", "sklearn.svm.SVC"]],
        "get_pipelines_for_deep_learning": [],
        "get_pipelines_by_tags": [],
        "search_classifier": [],
        "get_hyperparameters": [classifier],
        "get_top_used_libraries": [],
        "recommend_transformations": [],
        "get_top_k_library_used": [],
        "show_pipeline_usage_by_task": [],
        "show_top_k_models_by_task": [],
        "get_top_scoring_ml_model": [dataset],
        "get_most_popular_parameters": ["sklearn.ensemble.RandomForestClassifier"],
        "get_operations": [],
    }


def time_calls(name):
    """Each call is the first on a newly opened graph, so nothing is cached for it."""
    for call, arguments in calls(package.KnowledgeGraph(name)).items():
        started = time.perf_counter()
        result = getattr(package.KnowledgeGraph(name), call)(*arguments)
        print(f"{call}: {time.perf_counter() - started:.2f} s, {len(result):,} rows")


def count_triples(graph):
    """Count the triples in the graphs of notebooks and their links, and in all others."""
    store = graph.view().store
    pipelines = graph.query("SELECT ?p { ?p a kglids:Pipeline }")["p"]
    own = {*pipelines, *(f"{pipeline}/@links" for pipeline in pipelines)}
    sizes = graph.query("SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g")
    of_notebooks = sizes.loc[sizes["g"].isin(own), "n"].sum()
    print(f"{len(store):,} triples, {of_notebooks:,} of them of notebooks")
    print(graph.query(PER_KIND).to_string(index=False))


def main(dump, spark):
    command = lids("ingest", dump, "--name", "dump")
    with fresh_home() as home:
        run = measure(command + (["--spark", spark] if spark else []))
        print(f"first ingest: {run}\n{run.output.splitlines()[-1]}")
        print(f"on disk: {size_on_disk(home) / 1e9:.2f} GB")
        for _ in range(2):
            print(f"nothing changed: {measure(command)}")
        added = dump / "one-more-table.csv"
        for table in sorted(dump.rglob("train.csv"))[:3]:
            try:
                shutil.copy(table, added)
                print(f"one table added: {measure(command)}")
            finally:
                added.unlink()
            print(f"and removed: {measure(command)}")
        time_calls("dump")
        count_triples(package.KnowledgeGraph("dump"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("dump", type=Path)
    parser.add_argument("--spark", metavar="MASTER")
    main(**vars(parser.parse_args()))
