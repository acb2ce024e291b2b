"""Plant effects in real tables and see if the findings name them; shuffle and see if they name any.

python benchmarks/explore_findings.py FOLDER [--tables 6] [--learnt] [--baseline] [--only KIND]...

FOLDER is the one that scripts/choose_explore_tables.py wrote. The tables that training holds out
are used, unless --learnt. No focus is given.
"""

import argparse
import re
import warnings
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import planting
from scipy.stats import ttest_ind

import lids
from lids.training.columns import header_key, is_held_out

_FEWEST_ROWS, _MOST_ROWS = 400, 4000


def read_tables(folder, *, learnt):
    """Yield up to 4,000 rows of tables, without their own dates, in a fixed random order."""
    paths = sorted(folder.rglob("*.csv"))
    for at in np.random.default_rng(0).permutation(len(paths)):
        try:
            header = pd.read_csv(paths[at], nrows=0).columns
            if is_held_out(header_key(header)) == learnt or not 5 <= len(header) <= 40:
                continue
            frame = pd.read_csv(paths[at])
        except ValueError:
            continue
        if len(frame) >= _FEWEST_ROWS:
            dates = (
                lids.read_table(frame.head(_FEWEST_ROWS))
                .select_dtypes(["datetime", "datetimetz"])
                .columns
            )
            yield frame.drop(columns=dates, errors="ignore").head(_MOST_ROWS)


def with_lids(frame, **options):
    """Return the kind, columns and text of each finding. The last release had one kind."""
    found = lids.explore_table(frame, steps=1, **options).findings
    if "kind" in found:
        return list(zip(found["kind"], map(set, found["columns"]), found["text"], strict=True))
    return [(None, {row.column, row.measure}, row.text) for row in found.itertuples()]


def with_t_tests(frame):
    """The baseline: each amount in each value or quartile against the rest, by Bonferroni."""
    numbers = frame.select_dtypes(["number", "datetime"])
    keys = {
        c: pd.qcut(frame[c].rank(), 4, duplicates="drop")
        for c in numbers
        if frame[c].nunique() > 30
    }
    keys |= {c: frame[c] for c in frame if frame[c].nunique() <= 30}
    measures = {c: frame[c] for c in planting.amounts(frame)}
    measures |= {c: frame[c] == frame[c].mode()[0] for c in frame if frame[c].nunique() == 2}
    found, tests = [], 0
    for measure, key in ((m, k) for m, k in permutations(frame, 2) if m in measures and k in keys):
        known = measures[measure].dropna().astype(float)
        groups = [
            (v, part) for v, part in known.groupby(keys[key], observed=True) if len(part) >= 8
        ]
        tried = [(ttest_ind(part, known.drop(part.index)).pvalue, str(v)) for v, part in groups]
        tests += len(tried)
        if tried := [each for each in tried if each[0] >= 0]:
            found.append((*min(tried), {measure, key}))
    best = sorted((each for each in found if each[0] * tests < 0.05), key=lambda each: each[0])
    return [(None, columns, value) for _, value, columns in best[:12]]


def is_named(planted, findings):
    def has(text, value):
        return re.search(rf"(?<![\w.]){re.escape(str(value).strip()[:50])}", text, re.IGNORECASE)

    is_either = any(
        planted.frame[column].nunique() == 2 for column in planted.columns - {planted.measure}
    )
    return any(
        kind in (None, *planted.kinds)
        and planted.columns <= columns
        and (len(columns - planted.columns) <= 1 or kind == "redundancy")
        and (is_either or all(has(text, value) for value in planted.values))
        for kind, columns, text in findings
    )


def outcomes(name, frames, count, explore):
    """Yield for each table whether the effect was named, or whether any false finding was."""
    rng, done = np.random.default_rng(0), 0
    for frame in frames:
        try:
            if name in planting.NULLS:
                # How one column is spread is as true after shuffling as before.
                yield any(len(c) > 1 for _, c, _ in explore(planting.NULLS[name](frame, rng)))
            elif planted := planting.plant(planting.KINDS[name], frame, rng):
                yield is_named(planted, explore(planted.frame))
            else:
                continue
        except lids.LidsError:
            continue
        if (done := done + 1) == count:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", type=int, default=6)
    parser.add_argument("--learnt", action="store_true")
    parser.add_argument("--baseline", action="store_true")
    parser.add_argument("--only", action="append", choices=[*planting.KINDS, *planting.NULLS])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    frames = list(read_tables(arguments.folder, learnt=arguments.learnt))
    explore = with_t_tests if arguments.baseline else with_lids
    for name in arguments.only or [*planting.KINDS, *planting.NULLS]:
        count = arguments.tables * (2 if name in planting.NULLS else 1)
        hits = list(outcomes(name, frames, count, explore))
        print(f"{name}: {sum(hits)} of {len(hits)}", flush=True)


if __name__ == "__main__":
    main()
