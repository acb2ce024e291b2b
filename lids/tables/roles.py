"""What a column is for, and the one list of words by which a name says so."""

from enum import StrEnum


class Role(StrEnum):
    IDENTIFIER = "identifier"  # names a row, here or in another table
    CODE = "code"  # stands for a group, as a postcode does; digits in it are no amount
    CATEGORY = "category"
    QUANTITY = "quantity"
    TIME = "time"
    TEXT = "text"


ID_WORDS = frozenset({"id", "ids", "uid", "uuid", "guid", "pk", "fk", "sk"})
NUMBER_WORDS = frozenset({"no", "nr", "nbr", "num", "number"})
KEY_WORDS = ID_WORDS | NUMBER_WORDS | {"key", "keys", "code", "codes", "cd", "ref"}
# What programs and people call a column that only counts the rows.
COUNTER_WORDS = frozenset(
    {"index", "idx", "row", "rowname", "rownames", "unnamed", "serial", "sno", "sl", "sr", "obs"}
)
# Things that go by a number.
CODED_WORDS = frozenset(
    {"zip", "zipcode", "postcode", "fips", "phone", "ssn", "isbn", "sku", "account", "store"}
    | {"department", "dept", "district", "region", "zone", "station", "type", "state", "county"}
    | {"country", "city"}
)
# Things that go by codes such as 3.10.
DOTTED_WORDS = frozenset(
    {"id", "code", "key", "version", "section", "chapter", "clause", "icd", "diag", "diagnosis"}
)
# These make an amount of what would be a code: "number of store", "distance to city".
AMOUNT_WORDS = frozenset({"of", "num", "n", "count", "total", "per", "in", "to", "at"})
TIME_WORDS = frozenset({"date", "time", "datetime", "timestamp", "year", "month", "day"})
