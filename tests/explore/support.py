"""Take chosen steps in one episode."""

import numpy as np

from lids.explore.agent.environment import ExplorationEnv, Setup
from lids.explore.agent.terms import OPERATORS
from lids.explore.agent.views import AGGREGATES

BACK = np.array([[2, 0, 0, 0, 0, 0]])


def start(subject, **setup):
    env = ExplorationEnv(subject, Setup(**setup))
    env.reset(seed=0)
    return env


def place(subject, name):
    return [column.name for column in subject.seen].index(name)


def filter_by(subject, name, operator="==", term_bin=0):
    return np.array([[0, place(subject, name), OPERATORS.index(operator), term_bin, 0, 0]])


def group_by(subject, name, aggregate="count", of=None):
    measure = place(subject, of) if of else 0
    return np.array([[1, place(subject, name), 0, 0, AGGREGATES.index(aggregate), measure]])
