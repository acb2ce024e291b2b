"""Write an answer as JSON that is short, and that says where it was cut."""

import json
import math
from typing import Any

LONGEST_ANSWER = 20_000  # characters, or about 6,000 tokens
_LONGEST_TEXT = 500
_WHOLE = ("sql", "id")  # a part of these would be wrong


def to_json(answer: dict[str, Any], *cuts: str) -> str:
    """`cuts` say what the caller has left out. The longest of the answer's lists gives way."""
    clipped: list[str] = []
    answer = _plain(answer, clipped)
    notes = [
        *filter(None, cuts),
        *[f"Texts over {_LONGEST_TEXT} characters end in …"] * bool(clipped),
    ]
    sizes = {name: len(items) for name, items in answer.items() if isinstance(items, list)}
    while True:
        shortened = [
            f"For size, `{name}` has only its first {len(answer[name])}."
            for name, size in sizes.items()
            if len(answer[name]) < size
        ]
        text = _dump(answer | ({"cut": notes + shortened} if notes or shortened else {}))
        lists = [answer[name] for name in sizes if answer[name]]
        if len(text) <= LONGEST_ANSWER or not lists:
            return text
        longest = max(lists, key=lambda items: len(_dump(items)))
        del longest[len(longest) * 9 // 10 :]


def _dump(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return text.encode(errors="replace").decode()


def _plain(value: Any, clipped: list[str]) -> Any:
    """Leave out the fields that have no value."""
    if isinstance(value, dict):
        return {
            name: each if name in _WHOLE else _plain(each, clipped)
            for name, each in value.items()
            if each is not None
        }
    if isinstance(value, list | tuple):
        return [_plain(each, clipped) for each in value]
    if isinstance(value, int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    text = f"({len(value):,} bytes)" if isinstance(value, bytes) else str(value)
    if len(text) <= _LONGEST_TEXT:
        return text
    clipped.append(text)
    return f"{text[:_LONGEST_TEXT]}…"
