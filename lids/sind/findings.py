"""What discovery concludes. Columns go by their numbers in the schema, and cells by row."""

import msgspec


class Inclusion(msgspec.Struct, frozen=True, array_like=True):
    dependent: int
    referenced: int
    score: float
    exact: float  # the share of rows; estimated from the sketches unless verified
    approximate: float | None  # None unless verified
    examples: list[tuple[int, int]]
    is_coincidence: bool
    domain: int = 0  # the columns that the referenced one stands for, if it is a domain's first


class Key(msgspec.Struct, frozen=True, array_like=True):
    columns: tuple[int, ...]
    referenced: tuple[int, ...] = ()  # none for a primary key
    score: float = 1.0  # the probability that it is right
    share: float | None = None  # of rows that match exactly; for a primary key, that are distinct
    origin: str = "inferred"  # or declared, confirmed or rejected
    # What is about as likely: other referenced columns, or for a primary key other columns.
    alternatives: tuple[tuple[int, ...], ...] = ()
    copies: tuple[tuple[int, int], ...] = ()  # the table's columns that repeat the parent's

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.columns, self.referenced, strict=False))

    @property
    def identity(self) -> frozenset[object]:
        """What two statements of the same key share, whatever the order of its parts."""
        return frozenset(self.pairs or self.columns)


class Findings(msgspec.Struct):
    inclusions: list[Inclusion] = []
    keys: list[Key] = []
    capped: int = 0
    stamp: str = ""
