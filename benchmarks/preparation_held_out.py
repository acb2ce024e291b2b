"""Order `Preparer`'s trials in several ways, on tables that the network has not seen.

Each search sees two thirds of a table's rows, and its winner is scored on the other third.
Scores are kept in a CSV file, so a run can be stopped and taken up again.
"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lids.gnn.advice import advise_on, expect_gains
from lids.gnn.network import Network, load_network
from lids.gnn.operations import STEPS
from lids.ingest.migrations import open_graph
from lids.prepare.judge import Judge
from lids.prepare.planning import Task, for_small_fits
from lids.prepare.search import Search
from lids.training.gnn.corpus import Corpus
from lids.training.gnn.labels import Evidence
from lids.training.gnn.rgcn import Schedule
from lids.training.gnn.scores import best_fixed_order, step_gains
from lids.training.gnn.tasks import draw_target, open_described
from lids.training.gnn.training import train, without_edges

ROWS, TRIALS = 1500, 3


class Edgeless(Network):
    def see(self, table):
        return without_edges(super().see(table))


def gains_on_other_rows(described, column, networks, fixed):
    """Return what each order's winner gains, as the mean of the three kinds of model."""
    whole = draw_target(described, column, ROWS)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(whole.known))
    test, training = np.split(rows, [len(rows) // 3])
    target = replace(whole, known=np.isin(np.arange(len(whole.known)), training))
    task = Task.measure(described.without([column.name]), target)
    judge, shipped = Judge.for_family(target.classifies), networks["RGCN"]
    steps = task.steps(advise_on(task.table, shipped), None)
    orders = {name: expect_gains(task.table, each, None) for name, each in networks.items()}
    firsts = {
        name: [step for step in order if step in steps][:TRIALS]
        for name, order in (orders | {"best fixed order": fixed}).items()
    }
    search = task.search(judge)
    final = Search(task.builder, judge, whole.values, [(training, test)])
    winners = {
        name: search.run({step: steps[step] for step in chosen})[0].recipe
        for name, chosen in (firsts | {"all steps": steps}).items()
    }
    scores = {
        each: np.clip(final.scores(each), 0, 100) for each in {*winners.values(), final.plain}
    }
    return {name: np.mean(scores[each] - scores[final.plain]) for name, each in winners.items()}


def report(gains):
    leads = gains.rsub(gains["RGCN"], axis=0)
    summary = {
        "gain": gains.mean(),
        "share": gains.mean() / gains["all steps"].mean(),
        "RGCN's lead": leads.mean(),
        "its standard error": leads.sem(),
    }
    print(f"{TRIALS} trials on {len(gains)} tables:\n{pd.DataFrame(summary).round(3).to_string()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", help="the graph that the shipped recommender learnt from")
    parser.add_argument("scores", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    view, path = open_graph(arguments.graph).view(), arguments.scores
    evidence = Evidence.from_graph(view)
    training, held_out = evidence.labelled(view, Corpus.from_graph(view))
    edgeless = Edgeless(**vars(train(training, evidence, Schedule(), 0, edges=False)))
    networks = {"RGCN": load_network(), "without edges": edgeless}
    merits = best_fixed_order(step_gains(evidence.examples(training)[1])[1], TRIALS)
    fixed = [STEPS[at] for at in np.argsort(-merits)]
    print("The best fixed order:", ", ".join(fixed))
    found = pd.read_csv(path, index_col=0).to_dict("index") if path.exists() else {}
    for table in (each.source for each in held_out):
        if table.iri in evidence.targets and table.iri not in found:
            with for_small_fits():
                described = open_described(view, table)
                (column,) = (
                    c for c in described.table.columns if c.iri == evidence.targets[table.iri]
                )
                found[table.iri] = gains_on_other_rows(described, column, networks, fixed)
            pd.DataFrame(found).T.to_csv(path)
    report(pd.DataFrame(found).T)


if __name__ == "__main__":
    main()
