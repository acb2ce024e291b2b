"""Read the layers and the transitions of a saved spaCy entity recogniser."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..arrays import Floats

Layer = dict[str, Floats]

BEGIN, INSIDE, LAST, UNIT, OUTSIDE = range(1, 6)  # spaCy's numbers for the BILUO actions


class _Network(msgspec.Struct):
    nodes: list[dict[str, Any]]
    params: list[dict[str, dict[bytes, Any]]]


def read_layers(path: Path) -> dict[str, list[Layer]]:
    """Return the weights of the layers of each name, in Thinc's breadth-first order."""
    saved = msgspec.msgpack.decode(path.read_bytes(), type=_Network)
    layers = defaultdict(list)
    for node, arrays in zip(saved.nodes, saved.params, strict=True):
        if arrays:
            layers[node["name"]].append({name: _to_array(each) for name, each in arrays.items()})
    return dict(layers)


def read_transitions(path: Path) -> list[tuple[int, str]]:
    """Return the action and the label of each of the network's outputs."""
    saved = msgspec.msgpack.decode(path.read_bytes(), type=dict[str, Any])
    ranked = [
        # Labels that were added to the pipeline come last, and count down from -1.
        (max(0, -frequency), int(action), label)
        for action, frequencies in json.loads(saved["moves"]).items()
        for label, frequency in frequencies.items()
    ]
    return [(action, label) for _, action, label in sorted(ranked)]


def _to_array(saved: dict[bytes, Any]) -> Floats:
    return np.frombuffer(saved[b"data"], "<f4").reshape(saved[b"shape"])
