"""Plant a subgroup in real tables and see if the findings name it; shuffle the focus and see if
they name anything.

python benchmarks/explore_findings.py GRAPH [--tables 20] [--learnt]

GRAPH is the one that the agent was trained on, whose held-out tables are used unless --learnt.
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd

import lids
from lids.graph import GraphFolder
from lids.training.explore.tasks import read_subjects


def plant(frame, as_rate, rng):
    """Return a changed copy, its focus, and the subgroup's column and value; or None."""
    counts = {name: frame[name].value_counts() for name in frame}
    subgroups = {
        name: list(sizes.index[(sizes >= 100) & (sizes <= len(frame) / 2)])
        for name, sizes in counts.items()
        if len(sizes) <= 60 and frame[name].dtype.kind in "OibU"
    }
    filled = [name for name in frame if frame[name].notna().mean() > 0.95]
    if as_rate:
        measures = [name for name in filled if len(counts[name]) == 2]
        measures += [n for n in filled if 2 < len(counts[n]) <= 8 and frame[n].dtype.kind == "O"]
    else:
        measures = [n for n in filled if frame[n].dtype.kind in "if" and len(counts[n]) > 24]
        measures = [n for n in measures if frame[n].dtype.kind == "f" or not frame[n].is_unique]
    pairs = [(m, c) for m in measures for c, values in subgroups.items() if values and c != m]
    for at in rng.permutation(len(pairs)):
        focus, column = pairs[at]
        value = subgroups[column][rng.integers(len(subgroups[column]))]
        inside, changed = frame[column] == value, frame.copy()
        if not as_rate:
            changed[focus] = frame[focus] + inside * frame[focus].std() * rng.choice([-1, 1])
            return changed, focus, column, value
        category = counts[focus].index[rng.integers(len(counts[focus]))]
        others = frame.index[inside & (frame[focus] != category)]
        if len(others) >= (raised := round(0.3 * inside.sum())):
            changed.loc[rng.choice(others, raised, replace=False), focus] = category
            return changed, focus, column, value
    return None


def names(findings, focus, column, value):
    rows = findings[findings["measure"] == focus]
    return any(row.column == column and row.value == value for row in rows.itertuples())


def score(frames, tables, findings_of):
    rng, hits, tries = np.random.default_rng(0), Counter(), Counter()
    for frame in frames:
        planted = {kind: plant(frame, kind == "rate", rng) for kind in ("number", "rate")}
        if tries["number, with focus"] == tables or not all(planted.values()):
            continue
        for kind, (changed, focus, *subgroup) in planted.items():
            shuffled = frame.assign(**{focus: rng.permutation(frame[focus].to_numpy())})
            outcomes = {
                f"{kind}, with focus": names(findings_of(changed, [focus]), focus, *subgroup),
                f"{kind}, no focus": names(findings_of(changed, None), focus, *subgroup),
                f"{kind} shuffled, any finding": len(findings_of(shuffled, [focus])) > 0,
            }
            hits.update({name: int(outcome) for name, outcome in outcomes.items()})
            tries.update(outcomes.keys())
    return pd.DataFrame({"times": hits, "of": tries})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--learnt", action="store_true")
    arguments = parser.parse_args()
    learnt, held_out = read_subjects(GraphFolder(arguments.graph).view(), 0)
    frames = [subject.source.frame for subject in (learnt if arguments.learnt else held_out)]
    print(score(frames, arguments.tables, lambda *task: lids.explore_table(*task).findings))


if __name__ == "__main__":
    main()
