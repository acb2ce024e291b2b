"""Run the trials on a graph, and train the shipped recommender. See docs/models.md."""

import argparse
import logging
from pathlib import Path

from lids.training.gnn import train_preparation
from lids.training.gnn.trials import add_trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("out", type=Path)
    parser.add_argument("--groups", type=int, help="try only so many groups of near copies")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    add_trials(arguments.graph, arguments.groups)
    print(train_preparation(arguments.graph, arguments.out))


if __name__ == "__main__":
    main()
