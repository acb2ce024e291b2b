"""Learn from a graph's notebooks which columns analysts group by, filter, plot and predict."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from ... import queries
from ...explore.meaning import NAME_DIMENSIONS, MeaningModel, Uses, features_of
from ...explore.subject import Subject
from ...explore.variables import Floats, Mask

FEWEST_TABLES = 20  # with a use; from fewer, the weights that were shipped are kept
_INVERSE_PENALTY = 0.05
_PLOTS = re.compile(r"seaborn|pyplot|plotly|Axes|[./](plot|hist|boxplot)\b")
# What stands around a column's name, in a statement that the graph says reads the column.
_GROUPED = (
    r"(groupby\((by=)?|crosstab\(|countplot\(|\b(hue|index|by)=)[^)]*?\b{0}\b"
    r"|\b{0}['\"\]]*\.value_counts"
)
_FILTERED = r"\b{0}['\"\]]*\s*([=!<>]=|[<>]|\.(isin|between|str\.contains)\()"


class Example(NamedTuple):
    """The columns of one table."""

    features: Floats
    labels: Mask  # [columns, uses]


def read_example(subject: Subject) -> Example:
    source, columns = subject.source, subject.encoded
    places = {column.profile.iri: at for at, column in enumerate(columns)}
    labels = np.zeros((len(columns), len(Uses._fields)), bool)
    labels[:, -1] = [column.profile.iri in source.predicted for column in columns]
    mentions = queries.run(source.graph, "explore/column_mentions", table=source.table.node)
    for iri, text, functions in mentions:
        if (at := places.get(iri)) is not None:
            name = re.escape(columns[at].name)
            found = [re.search(pattern.format(name), text) for pattern in (_GROUPED, _FILTERED)]
            labels[at, :-1] |= [*map(bool, found), bool(_PLOTS.search(functions or ""))]
    return Example(features_of(columns), labels)


def fit_meaning(
    examples: Sequence[Example], fallback: MeaningModel, *, reads_names: bool = True
) -> MeaningModel:
    weights = fallback.weights.copy()
    for use in range(len(Uses._fields)):
        telling = _telling(examples, use)
        if len(telling) < FEWEST_TABLES:
            continue
        features = np.concatenate([each.features for each in telling])
        features[:, :NAME_DIMENSIONS] *= reads_names
        labels = np.concatenate([each.labels[:, use] for each in telling])
        # A table of 80 columns is no eight times the evidence of one of ten.
        shares = [np.full(len(each.labels), min(1, 12 / len(each.labels))) for each in telling]
        fitted = LogisticRegression(C=_INVERSE_PENALTY, max_iter=500)
        fitted.fit(features[:, :-1], labels, np.concatenate(shares))
        weights[:, use] = [*fitted.coef_[0], *fitted.intercept_]
    return MeaningModel(weights)


def first_choice_rates(examples: Sequence[Example], model: MeaningModel | None) -> dict[str, float]:
    """For each use, how often a table's likeliest column has it. With no model, a random one."""
    rates = {}
    for use, name in enumerate(Uses._fields):
        hits = [
            labels[(features @ model.weights)[:, use].argmax(), use]
            if model
            else labels[:, use].mean()
            for features, labels in _telling(examples, use)
        ]
        if hits:
            rates[f"{name.capitalize()} ({len(hits)} tables)"] = float(np.mean(hits))
    return rates


def _telling(examples: Sequence[Example], use: int) -> list[Example]:
    """Return the tables in which some columns have the use, and some do not."""
    return [each for each in examples if 0 < each.labels[:, use].sum() < len(each.labels)]
