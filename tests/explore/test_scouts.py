from functools import partial

import numpy as np
import pandas as pd

from lids.explore.agent.policy import Policy
from lids.explore.agent.scouts import scout
from lids.explore.findings.search import find
from lids.explore.sentences import plain


def test_the_trained_agent_reaches_three_conditions_that_an_untrained_one_misses(subject_of):
    shipped = Policy.load()
    untrained, found = Policy.untrained(np.random.default_rng(0), shipped.labels), []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.choice([*"abc"], (3000, 16))).add_prefix("k")
        table["x"] = rng.integers(0, 40, 3000)
        inside = (table["k3"] == "a") & (table["k9"] == "c") & (table["x"] >= 20)
        subject = subject_of(table.assign(y=rng.normal(size=3000) + 2 * inside), "y")
        for policy in (shipped, untrained):
            texts = [plain(each.text) for each in find(subject, partial(scout, policy, 0)).found]
            found.append(len(texts) == 1 and "k3 is a, k9 is c and x is at least 20" in texts[0])
    assert all(found[::2]) and sum(found[1::2]) <= 2
