"""How the user wants a table read, where LiDS would otherwise decide."""

from collections.abc import Mapping
from typing import Literal, Self, TypedDict

import msgspec

from ..errors import LidsError

AUTO = "auto"  # takes a declared type or option back
_ALIASES = {AUTO: None, "\\t": "\t"}
# Column to type, or a table's name to such a mapping.
Types = Mapping[str, str | Mapping[str, str]]


class ReadOptions(TypedDict, total=False):
    """The keywords of every call that reads a table. `lids.read_table` describes them."""

    types: Types | None
    member: str | None
    sep: str | None
    encoding: str | None
    header: int | bool | str | None


class TextOptions(msgspec.Struct, frozen=True, omit_defaults=True):
    """None leaves the choice to the reader. Formats that have no use for an option ignore it."""

    sep: str | None = None
    encoding: str | None = None
    header: int | Literal["none"] | None = None  # the line or sheet row, from 1

    def updated(self, options: ReadOptions) -> Self:
        """Take what a caller has given. The value `auto` hands a choice back to the reader."""
        if unknown := options.keys() - ReadOptions.__annotations__.keys():
            raise TypeError(f"There is no keyword argument {min(unknown)!r}.")
        given = {
            name: "none" if value is False else _ALIASES.get(str(value), value)
            for name in self.__struct_fields__
            if (value := options.get(name)) is not None
        }
        return type(self)(**msgspec.structs.asdict(self) | given)  # type: ignore[arg-type]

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
