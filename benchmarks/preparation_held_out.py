"""Follow the shipped RGCNs' first choices on held-out corpus tables. See docs/preparation.md."""

import argparse
import zlib

import pandas as pd
from scipy import stats

from lids.gnn.advice import advise_on
from lids.gnn.network import Network, load_networks
from lids.gnn.operations import OPERATIONS
from lids.graph import GraphFolder
from lids.prepare.recipe import Recipe
from lids.training.gnn.bench import Bench, Choice
from lids.training.gnn.corpus import Corpus
from lids.training.gnn.labels import Evidence
from lids.training.gnn.rgcn import Schedule
from lids.training.gnn.training import train, without_edges
from lids.training.gnn.trials import read_described


class Edgeless(Network):
    def see(self, table):
        return without_edges(super().see(table))


def train_edgeless(corpus, evidence):
    networks = {}
    for kind in OPERATIONS:
        entries = evidence.labelled(kind, corpus.entries)
        tables = [entry.table for entry in entries if not corpus.is_held_out(entry)]
        networks[kind] = Edgeless(**vars(train(kind, tables, evidence, Schedule(), 0, edges=False)))
    return networks


def held_out(corpus, evidence, count):
    """One table of each group that the corpus has, and where it can be one with injected gaps."""
    tried = [
        e
        for e in corpus.entries
        if corpus.is_held_out(e) and e.table.source.iri in evidence.targets
    ]
    groups = {corpus.groups[e.header] for e in tried if "/corpus/" in e.table.source.path}
    chosen = {
        corpus.groups[e.header]: e
        for e in sorted(tried, key=lambda e: len(e.table.columns_with_missing))
    }
    return [
        chosen[group] for group in sorted(groups, key=lambda g: zlib.adler32(g.encode()))[:count]
    ]


def first_choice(table, networks):
    recipe = Recipe().following(advise_on(table, networks))
    unary = tuple((name, function) for function, names in recipe.unary for name in names)
    return Choice(recipe.cleaning, recipe.scaling, unary)


def constants(table):
    numbers = table.quantities
    has_gaps = any(column.missing for column in numbers)

    def choice(cleaning, scaling="StandardScaler", unary=()):
        return Choice(cleaning if has_gaps else "Median", scaling, unary)

    for cleaning in OPERATIONS["cleaning"][:-1]:
        yield cleaning, choice(cleaning)
    for scaling in OPERATIONS["scaling"][1:]:
        yield f"IterativeImputer, {scaling}", choice("IterativeImputer", scaling)
    skewed = [column for column in numbers if (column.skew or 0) > 1]
    for cleaning in ("IterativeImputer", "KNNImputer"):
        for function in ("Log", "Sqrt"):
            for where, columns in (("everywhere", numbers), ("where skewed (a rule)", skewed)):
                unary = tuple((column.name, function) for column in columns)
                yield f"{cleaning}, {function} {where}", choice(cleaning, unary=unary)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", help="the graph that the shipped recommenders learnt from")
    parser.add_argument("--tables", type=int, default=100)
    arguments = parser.parse_args()
    view = GraphFolder(arguments.graph).view()
    corpus, evidence = Corpus.from_graph(view), Evidence.from_graph(view)
    networks = {"RGCNs": load_networks(), "without edges": train_edgeless(corpus, evidence)}
    rows = []
    for entry in held_out(corpus, evidence, arguments.tables):
        described = read_described(entry)
        name = next(
            c.name for c in entry.table.columns if c.iri == evidence.targets[entry.table.source.iri]
        )
        bench = Bench(described, next(c for c in described.table.columns if c.name == name))
        choices = {name: first_choice(bench.table, each) for name, each in networks.items()}
        choices |= {"default": Choice(), **dict(constants(bench.table))}
        rows.append({name: sum(bench.score(each)) / 3 for name, each in choices.items()})
    scores = pd.DataFrame(rows)
    leads = scores.drop(columns="RGCNs").rsub(scores["RGCNs"], axis=0)
    margin = stats.t.ppf(0.975, len(leads) - 1) * leads.sem()
    print(f"The RGCNs' lead on {len(leads)} tables, with 95% intervals:")
    report = {"lead": leads.mean(), "from": leads.mean() - margin, "to": leads.mean() + margin}
    print(pd.DataFrame(report).sort_values("lead").round(2).to_string())


if __name__ == "__main__":
    main()
