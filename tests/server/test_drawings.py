from datetime import datetime
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lids.profiler.statistics import _histogram
from lids.server.pages.figures import in_one_style
from lids.server.pages.flow_diagram import direct_flows
from lids.server.pages.histogram import bars
from lids.server.pages.key_diagram import _implied
from lids.server.pages.layout import arrange

EDGES = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=30)


def reachable(edges):
    closure = set(edges)
    while more := {(a, d) for a, b in closure for c, d in closure if b == c} - closure:
        closure |= more
    return closure


@given(EDGES, st.lists(st.integers(10, 90), min_size=12, max_size=12))
def test_no_box_covers_another_and_no_edge_crosses_one(edges, breadths):
    layout = arrange(dict(enumerate(breadths)), edges, 50, (20, 10))
    for (a, one), (b, other) in combinations(layout.corners.items(), 2):
        assert (
            one[0] != other[0] or one[1] + breadths[a] < other[1] or other[1] + breadths[b] < one[1]
        )
    for (start, end), route in zip(edges, layout.routes, strict=True):
        layers = abs(layout.corners[start][0] - layout.corners[end][0]) / 70
        assert start == end or len(route) == 2 * (layers - 1)
        for (along, across), (node, corner) in (
            (p, c) for p in route for c in layout.corners.items()
        ):
            assert not (0 <= along - corner[0] <= 50 and 0 <= across - corner[1] <= breadths[node])
    if not any(a == b for a, b in reachable(edges)):
        assert all(layout.corners[a][0] < layout.corners[b][0] for a, b in edges)


@given(EDGES, st.sets(st.integers(0, 11)))
def test_the_flow_keeps_every_route_between_steps_and_no_needless_arrow(edges, drawn):
    edges = [(min(edge), max(edge)) for edge in edges if edge[0] != edge[1]]
    kept = direct_flows(sorted(drawn), {n: [a for a, b in edges if b == n] for n in range(12)})
    routes = {pair for pair in reachable(edges) if set(pair) <= drawn}
    assert reachable(kept) == routes
    assert all(reachable(set(kept) - {edge}) != routes for edge in kept)


@pytest.mark.parametrize(("least", "greatest"), [(0, 1), (1, 12), (0, 23), (-15, 15), (1990, 2030)])
def test_evenly_spread_integers_are_drawn_flat(least, greatest):
    numbers = np.arange(least, greatest + 1.0)
    drawn = bars(_histogram(numbers, np.full(len(numbers), 3), least, greatest), least, greatest)
    assert {bar.height for bar in drawn} == {1}
    assert sum(bar.rows for bar in drawn) == 3 * len(numbers)
    assert all(a.start + a.width == pytest.approx(b.start) for a, b in pairwise(drawn))


@given(EDGES)
def test_the_arrows_that_are_not_faint_keep_every_route(edges):
    assert reachable(set(edges) - _implied(edges)) == reachable(edges)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((12345.01, 12345.5, 12345.99), "12,345.01|12,345.50|12,345.99"),
        ((40.7121, 40.7124), "40.7121|40.7124"),
        ((1990, 2004.5, 2030), "1990.0|2004.5|2030.0"),
        ((5, 900.0, 25000), "5|900|25,000"),
        ((0.004, 7.123456, 512.3292), "0.0040|7.1235|512.3292"),
        ((2**62, 2**62 + 1), "4,611,686,018,427,387,904|4,611,686,018,427,387,905"),
        ((1.5e-9, 2e-9), "1.500e-09|2.000e-09"),
        ((3.14159,), "3.14159"),
        ((datetime(2024, 1, 1, 9), datetime(2024, 1, 2)), "2024-01-01 09:00|2024-01-02 00:00"),
        (
            (datetime(2024, 1, 1, 9, 0, 5), datetime(2024, 1, 1, 9, 0, 50)),
            "2024-01-01 09:00:05|2024-01-01 09:00:50",
        ),
    ],
)
def test_a_row_has_one_style_of_number(values, expected):
    assert in_one_style(*values) == expected.split("|")


@given(st.floats(-1e300, 1e300), st.floats(1e-12, 10))
def test_the_ends_of_a_range_differ(least, part):
    greatest = least + abs(least) * part
    assert len(set(in_one_style(least, greatest))) == len({least, greatest})
