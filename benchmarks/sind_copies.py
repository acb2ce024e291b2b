"""The copies of the relational test databases that benchmarks/sind.py works on, kept on disk."""

import json
import os
import pickle
import shutil
import sys
from functools import cache
from pathlib import Path

from lids.sind.database import Database
from lids.sind.evidence import Evidence
from lids.sind.findings import Key
from lids.training.sind.examples import InclusionExamples
from lids.training.sind.truth import Truth
from lids.training.sind.typo_injection import EVERYWHERE, IN_PLACES, write_copy

SHARED = Path(__file__).resolve().parents[2] / "shared"
RELATIONAL = SHARED / "data" / "relational"
sys.path.insert(0, str(SHARED / "tools"))

import sind_yardstick as yardstick  # noqa: E402

DATABASES = sorted(path.parent.name for path in RELATIONAL.glob("*/keys.json"))
# Clean, then the per cent of cells with a typo and the greatest edit distance.
SETTINGS = ["clean", *(f"{rate}-{distance}" for rate in (5, 10) for distance in (1, 2, 3))]
ALL_SETTINGS = [*SETTINGS, *IN_PLACES]
TAUGHT = ["clean", *EVERYWHERE, *IN_PLACES]  # those that `lids train` makes


@cache
def declared(name):
    return json.loads((RELATIONAL / name / "keys.json").read_bytes())


class Copies:
    """Delete `work`/evidence and `work`/examples after a change to the features."""

    def __init__(self, work):
        self.work = Path(work).resolve()

    def cached(self, path, make):
        path = self.work / path
        if not path.exists():
            self.save(path, make())
        return pickle.loads(path.read_bytes())

    def save(self, path, value):
        (self.work / path).parent.mkdir(parents=True, exist_ok=True)
        (self.work / path).write_bytes(pickle.dumps(value))

    def folder(self, name, setting):
        """Return a copy of the tables, without keys.json."""
        folder = self.work / setting / name
        if folder.exists():
            return folder
        if setting in IN_PLACES:
            write_copy(self.schema(name, "clean"), IN_PLACES[setting], folder, seed=0)
            return folder
        folder.mkdir(parents=True)
        if setting == "clean":
            for path in (RELATIONAL / name).glob("*.parquet"):
                shutil.copyfile(path, folder / path.name)
        else:
            rate, distance = map(int, setting.split("-"))
            clean = yardstick.load(RELATIONAL / name)
            for table, rows in yardstick.dirty(clean, rate / 100, distance).items():
                rows.write_csv(folder / f"{table}.csv")
        return folder

    def schema(self, name, setting):
        def ingest():
            folder = self.folder(name, setting)
            os.environ["LIDS_HOME"] = str(self.work / "homes" / setting / name)
            return Database.open(folder, jobs=0).schema

        return self.cached(f"catalogues/{name}-{setting}", ingest)

    def evidence(self, name, setting):
        path = f"evidence/{name}-{setting}"
        return self.cached(path, lambda: Evidence(self.schema(name, setting)))

    def keep(self, name, setting, evidence):
        """Store the evidence again, with the checks that have been made since."""
        self.save(f"evidence/{name}-{setting}", evidence)

    def examples(self, name, setting):
        def gather():
            evidence, seed = Evidence(self.schema(name, setting)), ALL_SETTINGS.index(setting)
            examples = InclusionExamples.gather(evidence, self.truth(name), seed)
            self.keep(name, setting, evidence)
            return examples

        return self.cached(f"examples/{name}-{setting}", gather)

    def keys(self, name):
        """The clean database with its labelled keys."""
        schema = self.schema(name, "clean")

        def numbers(table, columns):
            return tuple(schema.column(schema.table(table), c).number for c in columns)

        keys = [Key(numbers(*key)) for key in declared(name)["primary_keys"].items()]
        return schema, keys + [
            Key(numbers(k["table"], k["columns"]), numbers(k["ref_table"], k["ref_columns"]))
            for k in declared(name)["foreign_keys"]
        ]

    def truth(self, name):
        """The labels for training. Scores use `answers`."""
        return self.cached(f"truth/{name}", lambda: Truth.from_clean(*self.keys(name)))

    def answers(self, name):
        """The yardstick's wanted and ignored pairs, for inclusions and for foreign keys."""

        def work_out():
            clean, keys = (
                yardstick.load(RELATIONAL / name),
                yardstick.declared_keys(RELATIONAL / name),
            )
            exact = yardstick.truth(clean, keys).rows()
            return {
                "inclusions": ({r[:4] for r in exact}, {r[:4] for r in exact if not r[4]}),
                "keys": (keys, {key for key in keys if not clean[key[0]][key[1]].count()}),
            }

        return self.cached(f"answers/{name}", work_out)
