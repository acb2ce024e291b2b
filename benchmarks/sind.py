"""Score inclusions and keys on the relational test databases, each held out of training.

    python benchmarks/sind.py WORK [--folds N] [--settings ...] [--ablations] [--ship]

WORK keeps the copies with typos, their graphs, their features and the key models between runs.
`--ship` then fits the shipped models on all of the databases.
"""

import argparse
import time
from collections import defaultdict
from functools import partial

import numpy as np
from sind_copies import ALL_SETTINGS, DATABASES, TAUGHT, Copies, declared, yardstick
from tabulate import tabulate

from lids.sind.arrays import take
from lids.sind.discovery import THRESHOLD, discover
from lids.sind.models import SHIPPED, Models
from lids.training.sind import fitting
from lids.training.sind.examples import Examples
from lids.training.sind.key_examples import KeyExamples
from lids.training.sind.key_training import fit_key_models
from lids.training.sind.training import key_samples

PUBLISHED = [
    *("name_distance", "content_similarity", "row_ratio"),
    *("referenced_distinct", "dependent_uniqueness"),  # the two readings of its third feature
]


def named(schema, pairs):
    ends = [(column.table.name, column.name) for column in schema.columns]
    return {(*ends[a], *ends[b]) for a, b in pairs}


def inclusions_of(findings):
    return [(i.dependent, i.referenced) for i in findings.inclusions if not i.is_coincidence]


def score_keys(schema, findings, name, answers):
    primary = {
        columns[0].table.name: {column.name for column in columns}
        for key in findings.keys
        if not key.referenced and (columns := [schema.columns[n] for n in key.columns])
    }
    wanted = declared(name)["primary_keys"]
    foreign = named(schema, [pair for key in findings.keys for pair in key.pairs])
    return {
        "Foreign keys, F1": yardstick.measure(foreign, *answers["keys"])["f1"],
        "Primary keys right": np.mean([primary.get(t) == set(key) for t, key in wanted.items()]),
    }


def score_product(evidence, models, name, answers):
    schema = evidence.schema

    def measure(pairs):
        return yardstick.measure(named(schema, pairs), *answers["inclusions"])

    findings = discover(evidence, models, verified=True)
    unverified = discover(evidence, models, verified=False)
    inclusions = measure(inclusions_of(findings))
    return {
        "Candidates, recall": measure(evidence.candidates.pairs())["recall"],
        "Inclusions, F1": inclusions["f1"],
        "Inclusions, precision": inclusions["precision"],
        "Inclusions, recall": inclusions["recall"],
        "Inclusions, F1, verify=False": measure(inclusions_of(unverified))["f1"],
    } | score_keys(schema, findings, name, answers)


def key_models(copies):
    def fit():
        databases = {name: copies.keys(name) for name in DATABASES}
        samples = key_samples(databases, copies.work / "samples", seed=0)
        return fit_key_models([KeyExamples(sample, 0) for sample in samples], 0, {})

    return copies.cached("key-models", fit)


def fit_ablations(taught, models):
    """Return other ways to score candidates from the graph."""
    examples = Examples.joined(each.graph for each in taught)
    four = {name: examples.features[name] for name in PUBLISHED}
    isolation = fitting.from_isolation(*fitting.fit_isolation(four, 0))
    forest = fitting.from_forest(*fitting.fit_forest(four, examples, 0))
    plain = fitting.from_forest(*fitting.fit_forest(examples.features, examples, 0))
    return {
        "Published: four features, the greater score": lambda features: np.maximum(
            forest.score(features), isolation.score(features)
        ),
        "Four features, random forest alone": forest.score,
        "All features, the greater score": lambda features: np.maximum(
            plain.score(features), models.isolation.score(features)
        ),
        "All features, random forest alone": plain.score,
        "All features, anomaly as a feature": models.score_from_graph,
    }


def score_ablations(evidence, ablations, answers):
    candidates = evidence.candidates
    kept = ~candidates.could_be_chance()
    pairs, features = np.array(candidates.pairs())[kept], take(candidates.features, kept)
    return {
        label: yardstick.measure(
            named(evidence.schema, pairs[score(features) >= THRESHOLD]), *answers["inclusions"]
        )["f1"]
        for label, score in ablations.items()
    }


def print_scores(copies, folds, settings, with_ablations):
    scores = defaultdict(lambda: defaultdict(dict))
    keys = key_models(copies)
    for fold in range(folds):
        held = DATABASES[fold::folds]
        taught = [copies.examples(n, s) for n in DATABASES if n not in held for s in TAUGHT]
        fitted = copies.cached(
            f"models/{fold}-of-{folds}", partial(fitting.fit_inclusion_models, taught, 0)
        )
        ablations = {}
        for name, setting in ((name, setting) for name in held for setting in settings):
            models = Models(**fitted, **keys.without(name))
            if with_ablations and not ablations:
                ablations = fit_ablations(taught, models)
            evidence, answers = copies.evidence(name, setting), copies.answers(name)
            checked = len(evidence.checks)
            found = score_product(evidence, models, name, answers)
            for label, value in (found | score_ablations(evidence, ablations, answers)).items():
                scores[label][setting][name] = value
            if len(evidence.checks) > checked + 100:
                copies.keep(name, setting, evidence)
    means = [[k, *(np.mean(list(v[s].values())) for s in settings)] for k, v in scores.items()]
    print(tabulate(means, ["", *settings], "github", floatfmt=".3f"), end="\n\n")
    for label in ("Inclusions, F1", "Foreign keys, F1", "Primary keys right"):
        each = [[name, *(scores[label][s][name] for s in settings)] for name in DATABASES]
        print(tabulate(each, [label, *settings], "github", floatfmt=".2f"), end="\n\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work")
    parser.add_argument("--folds", type=int, default=len(DATABASES), help="0 for no scores")
    parser.add_argument("--settings", nargs="+", default=ALL_SETTINGS, choices=ALL_SETTINGS)
    for flag in ("--ablations", "--ship"):
        parser.add_argument(flag, action="store_true")
    options, started = parser.parse_args(), time.monotonic()
    copies = Copies(options.work)
    if options.folds:
        print_scores(copies, options.folds, options.settings, options.ablations)
    if options.ship:
        taught = [copies.examples(name, setting) for name in DATABASES for setting in TAUGHT]
        Models(**fitting.fit_inclusion_models(taught, 0), **key_models(copies).fitted).save(SHIPPED)
    print(f"{time.monotonic() - started:.0f} s, {time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
