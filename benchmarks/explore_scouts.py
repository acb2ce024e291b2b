"""Plant a subgroup of three conditions in real tables, and see which agents find it.

python benchmarks/explore_scouts.py FOLDER [--tables 20] [--learnt]

FOLDER is as for explore_findings.py. Every agent sends the same number of scouts, and the focus is
the column that was changed.
"""

import argparse
import warnings
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import planting
from explore_findings import read_tables

from lids.catalog.resolve import open_table
from lids.explore.agent import environment, observer
from lids.explore.agent.policy import COLUMN, OPERATOR, TERM_BIN, Policy
from lids.explore.agent.scouts import scout
from lids.explore.agent.terms import OPERATORS
from lids.explore.findings.search import find
from lids.explore.subject import Subject, usable_columns
from lids.explore.table import ExploredTable


class Greedy(Policy):
    """No learning: columns are drawn by their standout, with the term that stands out most."""

    def act(self, seen, rng, temperature=1):
        first = environment.COLUMN_FEATURES - observer.COLUMN_OBSERVATIONS + 3
        size, side = (seen["columns"][:, :, first + at] for at in (6, 7))
        allowed, episodes = seen["allowed"], np.arange(len(size))
        odds = 8 * size + temperature * rng.gumbel(size=size.shape)
        actions = np.zeros((len(size), 6), int)
        actions[:, COLUMN] = column = (odds + 99 * allowed[:, :, environment.TO_FILTER]).argmax(1)
        is_ordered = allowed[episodes, column, environment.BY_OPERATOR][:, OPERATORS.index("<")] > 0
        names = np.where(is_ordered, np.where(side[episodes, column] < 0, "<", ">="), "==")
        actions[:, OPERATOR], actions[:, TERM_BIN] = list(map(OPERATORS.index, names)), 0
        return actions


def outcomes(frames, agents, meaning):
    rng = np.random.default_rng(0)
    for frame in cycle(frames):
        if planted := planting.plant(planting.triple, frame, rng):
            source = ExploredTable.from_table(open_table(planted.frame))
            subject = Subject.choose(source, usable_columns(source), meaning, [planted.measure])
            yield {
                name: any(
                    set(each.finding.columns) == planted.columns
                    for each in find(subject, partial(scout, agent, 0)).found
                )
                for name, agent in agents.items()
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--learnt", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    shipped = Policy.load()
    agents = {
        "Trained": shipped,
        "Untrained": Policy.untrained(np.random.default_rng(0), shipped.labels),
        "Greedy": Greedy({}, shipped.labels, shipped.meaning),
    }
    frames = read_tables(arguments.folder, learnt=arguments.learnt)
    found = pd.DataFrame(islice(outcomes(frames, agents, shipped.meaning), arguments.tables))
    print(f"Of {len(found)}:\n{found.sum().to_string()}")


if __name__ == "__main__":
    main()
