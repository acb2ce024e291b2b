"""Kinds of error that the yardstick does not plant, for check_errors.py.

Each dirty table has several kinds, in different columns and rows. Each takes 0.3% to 3% of them.
"""

import re
from typing import NamedTuple

import pandas as pd

NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


class Error(NamedTuple):
    kind: str
    cells: set  # any of them may be blamed
    is_in_place: bool = True  # and not an added row


def scaled(factor):
    return lambda text, rng: f"{float(text) * factor:.10g}"


def one_of(*texts):
    return lambda text, rng: rng.choice(texts).format(text)


def dated(change):
    return lambda text, rng: change(pd.Timestamp(text[:10])) + text[10:]


def replace_letter(pairs):
    def change(text, rng):
        places = [at for at, letter in enumerate(text) if letter in pairs]
        at = rng.choice(places or [0])
        return text[:at] + pairs.get(text[at], text[at]) + text[at + 1 :]

    return change


def drop_one(text, rng):
    at = rng.randrange(len(text))
    return text[:at] + text[at + 1 :]


IN_CELLS = {
    "amount": {
        "sign flipped": scaled(-1),
        "too small by 1,000": scaled(0.001),
        "too large by 10": scaled(10),
        "pounds for kilograms": scaled(2.2046),
        "digit typed twice": lambda text, rng: text[0] + text,
        "decimal comma": lambda text, rng: text.replace(".", ","),
        "unit or currency": one_of("{} kg", "${}", "{} USD", "EUR {}"),
        "range": lambda text, rng: f"{text}-{float(text) + 5:g}",
        "spreadsheet error": one_of("#DIV/0!", "#REF!", "#VALUE!", "#####"),
        "sentinel -1": one_of("-1"),
        "sentinel of digits": one_of("88888888"),
        "number in words": lambda text, rng: NUMBER_WORDS[int(text[-1])],
    },
    "category": {
        "cut short": lambda text, rng: text[: max(4, len(text) * 3 // 5)],
        "stray mark": one_of("{}*", "{}?", "{};", "#{}", "'{}'", "{}!"),
        "markup": one_of("<b>{}</b>", "{}<br>", "{}&nbsp;", "{}\\n"),
        "invisible character": one_of("{}\u200b", "\ufeff{}", "{}\u00ad"),
        "Cyrillic lookalike": replace_letter(dict(zip("aeocAEOC", "аеосАЕОС", strict=True))),
        "digit for a letter": replace_letter(dict(zip("oliesOIES", "011350135", strict=True))),
        "words swapped": lambda text, rng: " ".join(text.split()[::-1]),
        "typed twice": one_of("{0} {0}", "{0}{0}"),
        "first letter lost": lambda text, rng: text[1:],
        "two letters lost": lambda text, rng: drop_one(drop_one(text, rng), rng),
        "number in a category": lambda text, rng: str(rng.randrange(10_000)),
        "junk in a category": one_of("asdf", "test", "xxx", "???", "TODO"),
    },
    "name": {
        "case of a name": lambda text, rng: rng.choice([text.upper(), text.lower()]),
        "spaces in a name": lambda text, rng: rng.choice([f"{text} ", text.replace(" ", "  ")]),
        "digit in a name": replace_letter(dict(zip("olie", "0113", strict=True))),
        "garbled name": replace_letter({"e": "Ã©", "u": "Ã¼", "o": "Ã¶"}),
        "foreign value in a name": one_of("12345", "2021-03-04", "0", "-1", "3.5"),
        "mark on a name": one_of("{}*", "{}?", "{};", "<b>{}</b>", "{}\u200b"),
    },
    "code": {
        "character lost": drop_one,
        "letter for a digit": replace_letter({"0": "O", "1": "l", "5": "S"}),
        "code in lower case": lambda text, rng: text.lower(),
        "dummy code": lambda text, rng: re.sub(r"\w", "0", text),
    },
    "date": {
        "wrong century": dated(lambda day: f"{day.year + 100}-{day:%m-%d}"),
        "no such day": dated(lambda day: f"{day.year}-02-30"),
        "month and day swapped": dated(lambda day: f"{day:%Y-%d-%m}"),
        "serial day": lambda text, rng: str(
            (pd.Timestamp(text[:10]) - pd.Timestamp(0)).days + 25_569
        ),
        "Unix time": lambda text, rng: str(int(pd.Timestamp(text[:10]).timestamp())),
        "year of two digits": lambda text, rng: f"{pd.Timestamp(text[:10]):%d/%m/%y}",
    },
}


def sort_of(name, cells):
    if cells.str.match(r"\d{4}-\d\d-\d\d").all():
        return "date"
    if cells.str.fullmatch(r"\d+(\.\d+)?").all():
        return "amount" if cells.nunique() >= 15 and not name.lower().endswith("id") else None
    if cells.str.fullmatch(r"(?=.*\d)(?=.*\D)(?!-?[\d.]+$)\S{4,20}").mean() > 0.95:
        return "code"
    if cells.str.fullmatch(r"(?=.*[A-Za-z]{3})\D{3,40}").mean() > 0.8:
        return "category" if cells.nunique() < len(cells) / 8 else "name"
    return None


def inject_errors(table, rng):
    """Yield dirty copies of a table of texts, each with its errors."""
    filled = {name: table[name][table[name] != ""] for name in table}
    sorts = {n: sort_of(n, cells) for n, cells in filled.items() if len(cells) > len(table) / 2}
    waiting = [
        (sort, kind) for sort in IN_CELLS if sort in sorts.values() for kind in IN_CELLS[sort]
    ]
    while waiting:
        dirty, errors, free = table.copy(), [], dict(sorts)
        rows = rng.sample(range(len(table)), len(table))
        for sort, kind in rng.sample(waiting, len(waiting)):
            if not (names := [name for name in free if free[name] == sort]):
                continue
            waiting.remove((sort, kind))
            del free[name := rng.choice(names)]
            for _ in range(count_rows(table, rng)):
                text = table.at[row := rows.pop(), name]
                wrong = text and IN_CELLS[sort][kind](text, rng)
                if wrong and wrong not in filled[name].to_numpy():
                    dirty.at[row, name] = wrong
                    errors.append(Error(kind, {(row, name)}))
        yield dirty, errors
    yield inject_in_rows(table, sorts, rng)


def count_rows(table, rng):
    return max(2, round(rng.choice([0.003, 0.01, 0.03]) * len(table)))


def inject_in_rows(table, sorts, rng):
    dirty, errors, rows = table.copy(), [], rng.sample(range(len(table)), 9)
    every = lambda *some: {(row, name) for row in some for name in (*table, "")}  # noqa: E731
    pair = rng.sample([name for name in sorts if sorts[name] in ("category", "name", "code")], 1)
    pair += rng.sample([name for name in sorts if name not in pair], 1)
    for row in rows[:3]:
        dirty.loc[row, pair] = table.loc[row, pair[::-1]].to_numpy()
        errors.append(Error("two cells swapped", {(row, name) for name in pair}))
    for row in rows[3:5]:
        dirty.iloc[row, 1:] = [*table.iloc[row, 2:], ""]
        errors.append(Error("row shifted", every(row)))
    for row in rows[5:]:
        copy = table.loc[row].copy()
        copy[pair[0]] = rng.choice([copy[pair[0]].upper(), f"{copy[pair[0]]}.", ""])
        errors.append(Error("near duplicate", every(row, len(dirty)), is_in_place=False))
        dirty.loc[len(dirty)] = copy
    return dirty, errors
