"""Start Arrow without pandas, which takes longer to import than most files take to describe.

Arrow imports pandas at its first conversion, if it can. A process that belongs to LiDS may put
that off for as long as it reads only text.
"""

import sys

_may_skip = _has_skipped = False


class _Refusal:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("pandas is not needed yet", name=name)


def allow_skipping_pandas() -> None:
    global _may_skip
    _may_skip = True


def start_arrow(*, needs_pandas: bool) -> None:
    global _may_skip, _has_skipped
    import pyarrow as pa

    if _may_skip and not needs_pandas and "pandas" not in sys.modules:
        sys.meta_path.insert(0, refusal := _Refusal())
        try:
            pa.array([0])
        finally:
            sys.meta_path.remove(refusal)
        _has_skipped = True
    elif _has_skipped and needs_pandas:
        pa.array([0]).to_pandas()  # which makes Arrow look again
        _has_skipped = False
    _may_skip = False
