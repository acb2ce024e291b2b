"""How the user wants a table read, where LiDS would otherwise decide."""

from typing import Literal

import msgspec

from ..errors import LidsError


class TextOptions(msgspec.Struct, frozen=True, omit_defaults=True):
    """None leaves the choice to the reader. Formats that have no use for an option ignore it."""

    sep: str | None = None
    encoding: str | None = None
    header: int | Literal["none"] | None = None  # the line or sheet row, from 1

    def __post_init__(self) -> None:
        if self.sep is not None and (not isinstance(self.sep, str) or len(self.sep) != 1):
            raise LidsError(f"sep is one character, such as ';' or a tab, not {self.sep!r}.")
        if self.header not in (None, "none") and (type(self.header) is not int or self.header < 1):
            raise LidsError(f"header is a line's number from 1, or False; not {self.header!r}.")
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            raise LidsError(f"There is no encoding {self.encoding!r}.") from None


DETECT = TextOptions()
