"""Plant an effect of each kind in a real table, and make tables in which nothing is to be found."""

from typing import NamedTuple

import numpy as np
import pandas as pd

DAYS = 3 * 365


class Planted(NamedTuple):
    frame: pd.DataFrame
    measure: str
    columns: set  # that a finding has to rest on, with at most one more
    kinds: tuple  # one of which it has to be
    values: tuple = ()  # that its text has to hold


def amounts(frame):
    numbers = frame.select_dtypes("number").loc[:, lambda f: f.notna().mean() > 0.95]
    is_id = [
        c
        for c in numbers
        if numbers[c].dtype.kind == "i" and numbers[c].nunique() > 0.9 * len(frame)
    ]
    named = numbers.columns.str.contains(r"(?i)id$|^id|code|zip|year|unnamed")
    return [c for c in numbers.columns[~named] if numbers[c].nunique() > 24 and c not in is_id]


def values(frame, least, most):
    """Return (column, value) for the categories that have such a share of the rows."""
    few = [c for c in frame if 2 <= frame[c].nunique() <= 30 and frame[c].dtype.kind in "OibU"]
    shares = {c: frame[c].value_counts() / len(frame) for c in few}
    return [(c, v) for c, own in shares.items() for v in own.index[own.between(least, most)]]


def pick(items, rng):
    return items[rng.integers(len(items))]


def moved(frame, rng, pattern, measure=None):
    """Add a pattern, in standard deviations, to one of the table's own amounts."""
    measure = measure or pick(amounts(frame), rng)
    shift = np.asarray(pattern, float) * frame[measure].std() * rng.choice([-1, 1])
    return frame.assign(**{measure: (frame[measure] + shift).round(4)}), measure


def subgroup(frame, rng):
    column, value = pick(values(frame, 100 / len(frame), 0.5), rng)
    measure = pick([c for c in amounts(frame) if c != column], rng)
    changed, _ = moved(frame, rng, frame[column] == value, measure)
    return Planted(changed, measure, {column, measure}, ("subgroup", "driver"), (value,))


def rate(frame, rng):
    column, value = pick(values(frame, 100 / len(frame), 0.5), rng)
    classes = [
        (c, v) for c, v in values(frame, 0.05, 0.6) if c != column and frame[c].nunique() <= 8
    ]
    measure, outcome = pick(classes, rng)
    inside, changed = frame[column] == value, frame.copy()
    others = frame.index[inside & (frame[measure] != outcome)]
    changed.loc[rng.choice(others, round(0.3 * inside.sum()), replace=False), measure] = outcome
    return Planted(changed, measure, {column, measure}, ("subgroup", "driver"), (value,))


def threshold(frame, rng):
    column, measure = rng.choice(amounts(frame), 2, replace=False).tolist()
    inside = frame[column] > frame[column].quantile(0.75)
    changed, _ = moved(frame, rng, inside, measure)
    return Planted(changed, measure, {column, measure}, ("subgroup", "driver"))


def conditions(frame, rng, count, least=60):
    """Return the rows that pass conditions on different columns, each a half or so."""
    measure = pick(amounts(frame), rng)
    options = [(c, frame[c] == v) for c, v in values(frame, 0.15, 0.55) if c != measure]
    options += [(c, frame[c] > frame[c].median()) for c in amounts(frame) if c != measure]
    for _ in range(200):
        chosen = dict(pick(options, rng) for _ in range(count))
        passed = sum(mask.astype(int) for mask in chosen.values())
        inside = passed == count
        near = [((passed == count - 1) & ~mask).sum() for mask in chosen.values()]
        if len(chosen) == count and least <= inside.sum() <= 1.3 * min(near):
            return measure, set(chosen), inside
    raise ValueError("no such conditions")


def pair(frame, rng, count=2):
    measure, columns, inside = conditions(frame, rng, count)
    changed, _ = moved(frame, rng, 1.5 * inside, measure)
    return Planted(changed, measure, {*columns, measure}, ("subgroup",))


def triple(frame, rng):
    return pair(frame, rng, 3)


def driver(frame, rng):
    column, measure = rng.choice(amounts(frame), 2, replace=False).tolist()
    ranks = frame[column].rank(pct=True).fillna(0.5)
    changed, _ = moved(frame, rng, 0.7 * (ranks - 0.5) / ranks.std(), measure)
    return Planted(changed, measure, {column, measure}, ("driver",))


def in_time(kind, pattern):
    def plant(frame, rng):
        days = rng.integers(0, DAYS, len(frame))
        dated = frame.assign(recorded=pd.Timestamp("2021-01-04") + pd.to_timedelta(days, "D"))
        changed, measure = moved(dated, rng, pattern(days))
        return Planted(changed, measure, {"recorded", measure}, (kind,))

    return plant


def concentration(frame, rng):
    labels = rng.choice(list("PQRSTUVW"), len(frame), p=[0.65] + [0.05] * 7)
    return Planted(frame.assign(channel=labels), "", {"channel"}, ("concentration",), ("P",))


def redundancy(frame, rng):
    column = pick(amounts(frame), rng)
    copy = frame[column] * 2.54 * rng.normal(1, 0.0005, len(frame))
    return Planted(
        frame.assign(converted=copy.round(6)), "", {column, "converted"}, ("redundancy",)
    )


def reversal(frame, rng):
    is_hard = rng.random(len(frame)) < 0.5
    is_new = rng.random(len(frame)) < np.where(is_hard, 0.8, 0.2)
    added = frame.assign(
        tier=np.where(is_hard, "hard", "easy"), method=np.where(is_new, "new", "old")
    )
    changed, measure = moved(added, rng, 0.8 * is_new - 2.7 * is_hard)
    return Planted(changed, measure, {"tier", "method", measure}, ("reversal",))


def leak(frame, rng):
    measure = pick([c for c, _ in values(frame, 0.1, 0.5) if frame[c].nunique() == 2], rng)
    is_first = frame[measure] == frame[measure].dropna().iloc[0]
    stages = [rng.choice(pair, len(frame)) for pair in (["s1", "s2"], ["s3", "s4"])]
    changed = frame.copy()
    changed.insert(1, "stage", np.where(is_first, *stages))
    return Planted(changed, measure, {"stage", measure}, ("leak",))


KINDS = {
    "Subgroup, of a number": subgroup,
    "Subgroup, of a rate": rate,
    "Range": threshold,
    "Pair of conditions": pair,
    "Driver": driver,
    "Trend": in_time("trend", lambda days: 2 * days / DAYS),
    "Season": in_time("season", lambda days: days % 7 >= 5),
    "Shift": in_time("shift", lambda days: days > 0.6 * DAYS),
    "Concentration": concentration,
    "Redundancy": redundancy,
    "Reversal": reversal,
    "Leak": leak,
}


def plant(kind, frame, rng):
    """Return None if the table has no columns for it."""
    try:
        return kind(frame, rng)
    except ValueError:
        return None


def shuffled(frame, rng):
    """Each column is shuffled by itself."""
    return pd.DataFrame({c: frame[c].sample(frac=1, random_state=rng).to_numpy() for c in frame})


def with_entities(frame, rng):
    """Each of a few hundred rows is an entity, seen up to 30 times with a little noise."""
    things = shuffled(frame, rng).head(int(rng.choice([30, 100, 300])))
    numbers = np.repeat(np.arange(len(things)), rng.integers(2, 31, len(things)))
    repeated = things.iloc[numbers].reset_index(drop=True)
    for column in amounts(frame)[::2]:
        repeated[column] += rng.normal(0, frame[column].std() / 2, len(repeated)).round(3)
    repeated.insert(0, "subject_id", 1000 + numbers)
    return repeated.sample(frac=1, random_state=rng) if rng.random() < 0.5 else repeated


def as_time_series(frame, rng):
    """Each column keeps its values, ordered as an independent autoregression or random walk."""
    series = shuffled(frame, rng).head(1500)
    for column in series:
        memory, path = rng.choice([0.7, 0.9, 0.98, 1]), rng.normal(size=len(series))
        if series[column].nunique() <= 30:  # a label that changes once for good has shifted
            memory = min(memory, 0.9)
        for at in range(1, len(path)):
            path[at] += memory * path[at - 1]
        series[column] = series[column].sort_values().to_numpy()[path.argsort().argsort()]
    return series.assign(recorded=pd.date_range("2019-01-01", periods=len(series)))


NULLS = {"Shuffled": shuffled, "Repeated entities": with_entities, "Time series": as_time_series}
