"""Columns that are chosen by position are those that pandas itself takes."""

import random

import pandas as pd

from lids.ingest.abstractor import abstract
from lids.ingest.abstractor.selection import select

NAMES = list("abcdefg")


def reading(dice):
    used = dice.sample(NAMES, 5)
    usecols = dice.choice([None, used, [NAMES.index(name) for name in used]])
    index = dice.choice([None, None, 0, [0], [2, 0], used[0], used[:2]])
    return f"df = pd.read_csv(path, usecols={usecols}, index_col={index!r})"


def step(dice, frame, number):
    names = list(frame.columns)
    name, place = dice.choice(names), dice.randrange(len(names))
    return dice.choice(
        [
            "df = df.reset_index()" if "index" not in [*names, *frame.index.names] else "pass",
            "df = df.reset_index(drop=True)",
            f"df.set_index({name!r}, inplace=True)",
            f"df = df.drop(columns={name!r})",
            f"df = df[{dice.sample(names, len(names) - 1)}]",
            "df = df.iloc[:, 1:]",
            f"df['new{number}'] = 0",
            f"df[{name!r}] = df[{name!r}] * 1",
            f"df.insert({place}, 'put{number}', 0)",
        ]
    )


def test_random_chains_agree_with_pandas(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(",".join(NAMES) + "\n" + ",".join("1" * len(NAMES)) + "\n")
    dice, wrong, unknown = random.Random(0), [], 0
    for _ in range(300):
        lines, variables = [f"path = {str(path)!r}", reading(dice)], {"pd": pd}
        exec("\n".join(lines), variables)
        for number in range(3):
            if len(variables["df"].columns) > 1:
                lines.append(step(dice, variables["df"], number))
                exec(lines[-1], variables)
        choice = f"df.iloc[:, {dice.choice(['[0]', '[-1]', '1:', ':-1', '1:3'])}]"
        expected = sorted(set(eval(choice, variables).columns) & set(NAMES))
        code = "\n".join([*lines, f"{choice}.fillna(0)"])
        chosen = [each.columns for each in abstract(code.encode(), ".py").statements[-1].operations]
        found = sorted(n for each in chosen for n in select(each, [(n, True) for n in NAMES]))
        is_unknown = any(each.names == () for each in chosen)  # past the limit on nesting
        unknown += is_unknown and found != expected
        wrong += [(code, found, expected)] * (found != expected and not is_unknown)
    assert wrong == []
    assert unknown <= 6
