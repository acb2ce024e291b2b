from dataclasses import replace

import numpy as np
import pytest
from pyoxigraph import NamedNode, Quad

from lids import LidsError
from lids.api.explore import explore_table
from lids.explore.agent.coherency import LabelModel, Rules
from lids.ontology.terms import DATA, PIPELINE
from tests.explore.support import BACK, filter_by, group_by, place, start

MOVES = {"back": lambda subject: BACK, "group": group_by, "filter": filter_by}
MEAN = ("group", "region", "mean", "wait")
FILTER = ("filter", "service")
CASES = [
    ("apt_aggregate", 1, [MEAN]),
    ("apt_aggregate", -1, [("group", "region", "sum", "wait")]),
    ("break_down", 1, [FILTER, MEAN]),
    ("column_used_again", -1, [("filter", "weight", ">"), ("group", "weight")]),
    ("combine_keys", 1, [("group", "late"), ("back",), MEAN, ("group", "late")]),
    ("continuous_key", -1, [MEAN, ("group", "weight")]),
    ("continuous_key", 0, [("group", "weight")]),
    ("column_used_again", -1, [("filter", "wait", ">"), MEAN]),
    ("every_focus", -1, [MEAN]),
    ("every_focus", 0, [("group", "wait"), ("back",), MEAN]),
    ("cropped_chart", -1, [MEAN, ("filter", "wait", ">")]),
    ("cropped_chart", -1, [MEAN, ("filter", "region", "!=")]),
    ("few_keys", 1, [MEAN]),
    ("few_keys", -1, [MEAN, ("group", "late"), ("group", "service")]),
    ("filter_after_filter", -1, [FILTER, ("filter", "late")]),
    ("filter_size", 1, [FILTER]),
    ("filter_size", -1, [("filter", "store_id", "!=")]),
    ("follow_up", -1, [FILTER]),
    ("follow_up", 1, [("group", "service"), ("back",), FILTER]),
    ("identifier_measure", -1, [("group", "region", "mean", "store_id")]),
    ("loose_end", -1, [*[MEAN] * 10, ("back",), FILTER]),
    ("narrow_down", -1, [*[MEAN] * 10, ("group", "late")]),
    ("natural_groups", 1, [MEAN]),
    ("open_with_focus", 1, [("group", "wait")]),
    ("open_with_focus", -1, [MEAN]),
    ("overview_first", -1, [FILTER]),
    ("prefer_focus", 1, [MEAN]),
    ("prefer_focus", 0, [("group", "region")]),
    ("readable_groups", 1, [MEAN]),
    ("readable_groups", -1, [("group", "store_id"), ("group", "placed")]),
    ("stray_measure", -1, [("group", "region", "mean", "weight")]),
    ("stray_second_key", -1, [("group", "region"), ("group", "late")]),
    ("whole_bins", -1, [("filter", "weight", ">")]),
    ("whole_bins", 0, [("filter", "weight", ">=")]),
    ("undone_at_once", -1, [FILTER, ("back",)]),
    ("undone_at_once", 1, [MEAN, ("back",)]),
]


def judge(subject, steps):
    env = start(subject)
    for kind, *arguments in steps:
        info = env.step(MOVES[kind](subject, *arguments))[-1]
    return dict(zip(env.setup.rules.names, info["votes"][0], strict=True)), info["coherency"][0]


@pytest.mark.parametrize(("rule", "vote", "steps"), CASES)
def test_a_rule_votes(subject, rule, vote, steps):
    assert judge(subject, steps)[0][rule] == vote


@pytest.mark.parametrize(
    ("rule", "vote", "column", "predicate"),
    [
        ("notebook_column", 1, "region", PIPELINE.readsColumn),
        ("identifier_measure", -1, "wait", DATA.hasKeyColumn),
    ],
)
def test_one_triple_in_the_graph_changes_a_vote(subject_of, orders, rule, vote, column, predicate):
    subject = subject_of(orders, "wait")
    votes, before = judge(subject, [MEAN])
    assert votes[rule] == 0
    node = NamedNode(subject.seen[place(subject, column)].profile.iri)
    subject.source.graph.store.add(
        Quad(NamedNode("urn:a"), predicate, node, subject.source.table.node)
    )
    votes, after = judge(subject, [MEAN])
    assert votes[rule] == vote and np.sign(after - before) == vote


def test_two_focus_columns_are_to_be_related(subject_of, orders):
    subject = subject_of(orders, "service", "late")
    assert judge(subject, [("group", "service"), ("group", "late")])[0]["cross_foci"] == 1
    assert judge(subject, [("group", "service"), ("back",)])[0]["cross_foci"] == -1
    assert judge(subject, [FILTER, ("group", "late")])[0]["relate_foci"] == 1


def test_leaving_out_the_usual_value_is_praised(subject_of, orders):
    subject = subject_of(orders.assign(fault=["none"] * 1200 + ["lost", "torn"] * 150), "wait")
    assert judge(subject, [("filter", "fault", "!=", 1)])[0]["set_aside_the_usual"] == 1


def test_a_column_of_gaps_is_objected_to(subject_of, orders):
    subject = subject_of(orders.assign(region=orders["region"][:300]), "wait")
    assert judge(subject, [MEAN])[0]["mostly_missing"] == -1


def test_a_key_that_hardly_varies_in_the_last_view_is_objected_to(subject_of, orders):
    rare = np.where(orders["service"] == "saver", 0.01, 0.5)
    gift = np.random.default_rng(0).random(len(orders)) < rare
    subject = subject_of(orders.assign(gift=gift, wait=orders["wait"] + 9 * (rare < 0.5)), "wait")
    assert judge(subject, [("group", "gift")])[0]["varied_key"] == 0
    assert judge(subject, [FILTER, ("group", "gift")])[0]["varied_key"] == -1


def test_the_columns_that_analysts_use_are_praised(subject):
    def vote(chance):
        uses = subject.uses | {"service": subject.uses["service"]._replace(grouped=chance)}
        return judge(replace(subject, uses=uses), [("group", "service")])[0]["usual_column"]

    assert (vote(0.9), vote(0.1)) == (1, 0)
    assert subject.uses["service"].grouped > 2 * subject.uses["weight"].grouped


def test_the_label_model_learns_which_rule_is_unreliable():
    rng = np.random.default_rng(0)
    truth = rng.choice([-1, 1], (4000, 1))
    votes = np.where(rng.random((4000, 5)) < [0.95, 0.95, 0.95, 0.95, 0.5], truth, -truth)
    votes *= rng.random(votes.shape) < 0.6
    rules = Rules(dict.fromkeys("abcde", ""))
    model = LabelModel.fit(rules.names, votes)
    assert (np.array(model.accuracies["e"]) < np.array(model.accuracies["a"]) - 0.08).all()
    errors = [
        ((each.predict(rules, votes) > 0.5) != (truth[:, 0] > 0)).mean()
        for each in (model, LabelModel())
    ]
    assert errors[0] < errors[1]


def test_a_users_rule_is_obeyed(orders, tour, lake):
    rule = """SELECT ?step (-1 AS ?vote) {
      ?step a kglids:NewStep ; pipeline:usesColumn/schema:name "region" }"""
    ruled = explore_table(orders, "wait", rules=lake({"no_region.rq": rule}))
    assert "region" in {step.get("column") for step in tour.steps}
    assert "region" not in {step.get("column") for step in ruled.steps} and len(ruled.steps) == 12


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "holds no rules"),
        ({"a.rq": "SELECT ?step ?vote {"}, "a.rq cannot be used"),
        ({"a.rq": "DROP ALL"}, "a.rq cannot be used"),
        ({"a.rq": "SELECT ?s { ?s ?p ?o }"}, r"must begin with SELECT \?step \?vote"),
        ({"a.rq": 'SELECT ?step ("no" AS ?vote) { ?step a kglids:NewStep }'}, "voted 'no'"),
    ],
)
def test_a_bad_rule_is_named(orders, lake, files, message):
    with pytest.raises(LidsError, match=message):
        explore_table(orders, rules=lake(files))
