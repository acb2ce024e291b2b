"""How leaky-format-1.zip was made, by the last release that wrote format 1. All secrets are fake.

LIDS_HOME=home python make_leaky_graph.py; zip -r leaky-format-1.zip graphs
"""

from pathlib import Path

import numpy as np
import pandas as pd

import lids

CODE = """
import pandas as pd, pymysql
word = "fake-by-variable"
def connect(given):
    return pymysql.connect("db.example", "nobody", given, "shop")
connect(word)
class Job:
    def __init__(self):
        self.word = "fake-by-attribute"
    def run(self):
        if self.word:
            server.simple_bind_s("cn=nobody", self.word)
senha = "fake-in-portuguese"
cursor.execute("CREATE USER nobody IDENTIFIED BY 'fake-in-sql'")
pd.read_sql("SELECT * FROM logins", "postgresql://nobody:fake-in-url/x@localhost/shop")
logins = pd.read_csv("logins.csv")
logins["seconds"].fillna(0)
"""

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    user = rng.integers(0, 3, 300)
    cards = np.array([4111111111111111, 4242424242424242, 5555555555554444])
    logins = {
        "password": [f"fake-password-{each}" for each in user],
        "number": cards[user],
        "date_of_birth": np.array(["1951-04-12", "1964-07-30", "1989-12-01"])[user],
        "message": np.array(["ok", "slow", "retried with token=fake-in-message"])[
            np.arange(300) % 3
        ],
        "device": rng.choice(["phone", "laptop"], 300),
        "seconds": (rng.normal(9, 1, 300) + 5 * (user == 2)).round(2),
    }
    people = {"number": cards, "email": [f"fake{each}@example.com" for each in range(3)]}
    Path("lake").mkdir()
    pd.DataFrame(logins).to_csv("lake/logins.csv", index=False)
    pd.DataFrame(people).to_csv("lake/people.csv", index=False)
    Path("lake/job.py").write_text(CODE)
    lids.KnowledgeGraph("leaky").ingest("lake", jobs=0)
    lids.explore_table("lake/logins.csv", focus=["seconds"], steps=6).record("leaky")
