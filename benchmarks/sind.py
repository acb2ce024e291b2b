"""Score inclusions and keys on the relational test databases, leaving each out in turn.

    python benchmarks/sind.py WORK [--folds N] [--ablations] [--ship]

WORK keeps the copies with typos, their graphs and their features between runs. `--ship` then fits
the shipped models on all of the databases.
"""

import argparse
import dataclasses
import time
from collections import defaultdict
from types import SimpleNamespace

import numpy as np
from sind_copies import ALL_SETTINGS, DATABASES, TAUGHT, Copies, declared, yardstick
from tabulate import tabulate

from lids.sind.arrays import take
from lids.sind.discovery import THRESHOLD, discover
from lids.sind.findings import Findings
from lids.sind.keys.selection import find_keys
from lids.sind.models import SHIPPED
from lids.training.sind import fitting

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


def score_product(evidence, models, name, answers, with_ablations):
    schema = evidence.schema

    def measure(pairs):
        return yardstick.measure(named(schema, pairs), *answers["inclusions"])

    findings = discover(evidence, models, verified=True)
    unverified = discover(evidence, models, verified=False)
    inclusions = measure(inclusions_of(findings))
    scores = {
        "Candidates, recall": measure(evidence.candidates.pairs())["recall"],
        "Inclusions, F1": inclusions["f1"],
        "Inclusions, precision": inclusions["precision"],
        "Inclusions, recall": inclusions["recall"],
        "Inclusions, F1, verify=False": measure(inclusions_of(unverified))["f1"],
    } | score_keys(schema, findings, name, answers)
    if with_ablations:
        exact = evidence.candidates.features["row_containment"]
        plain = without_key_models(models)
        rated = plain.score_as_key(evidence.candidates.features)
        by_rules = Findings(keys=find_keys(evidence, plain, rated, exact, verified=True))
        for label, value in score_keys(schema, by_rules, name, answers).items():
            scores[f"{label}, by rules alone"] = value
    return scores


def without_key_models(models):
    """Put a plain rule in place of each model for keys, and keep all the other rules."""

    def rule(score):
        return SimpleNamespace(score=lambda features: score(features).astype(float))

    reference = rule(lambda each: each["reference"] * each["is_best"])
    return dataclasses.replace(
        models,
        foreign=reference,
        foreign_forest=reference,
        composite=rule(lambda each: each["name_affinity"] * each["share_over_expected"]),
        primary=rule(lambda each: 0.1 ** (each["skipped"] + each["spare"] + 1 - each["is_sound"])),
    )


def fit_ablations(lessons, models):
    """Return other ways to score candidates from the graph."""
    examples = fitting.examples_of(lessons, "graph")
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
    taught = [setting for setting in settings if setting in TAUGHT]
    for fold in range(folds):
        held = DATABASES[fold::folds]
        lessons = [copies.lessons(n, s) for n in DATABASES if n not in held for s in taught]
        models = fitting.fit_models(lessons, seed=0)
        copies.save(f"models/{fold}-of-{folds}", models)
        ablations = fit_ablations(lessons, models) if with_ablations else {}
        for name, setting in ((name, setting) for name in held for setting in settings):
            evidence, answers = copies.evidence(name, setting), copies.answers(name)
            checked = len(evidence.checks)
            found = score_product(evidence, models, name, answers, with_ablations)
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
        lessons = [copies.lessons(name, s) for name in DATABASES for s in TAUGHT]
        fitting.fit_models(lessons, seed=0).save(SHIPPED)
    print(f"{time.monotonic() - started:.0f} s, {time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
