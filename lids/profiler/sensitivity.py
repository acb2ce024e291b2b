"""Recognise secret and personal columns from their names and cells."""

import ipaddress
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..privacy import identifiers, tokens
from ..privacy.kinds import NEITHER, Kind
from ..privacy.masking import EMAIL, quotes_credential
from ..privacy.personal_names import may_name_people, names_people, names_things, suggested_kinds
from ..privacy.secret_names import Secrecy, secrecy
from ..tables.words import split_words
from .profile import ColumnProfile

CELLS_READ = 48
_MANY_NAMES = 12
_LONGEST_CELL = 200
# A fifth is enough where chance gives no such cell. A check digit passes one number in ten.
_SOME, _MOST = 0.2, 0.6

_STREET = re.compile(
    r"\d{1,6}\w?,? (?:[\w.'-]+ ){1,4}(?:st(?:reet)?|ave(?:nue)?|r(?:oa)?d|blvd|boulevard|lane|ln"
    r"|dr(?:ive)?|way|court|ct|place|circle|terrace|parkway|square)\b"
    r"|\d{1,4},? (?:rue|avenue|boulevard) |(?:calle|rua|avenida|via|ul\.) \D{3,40}\d"
    r"|\D{3,40}(?:stra(?:ss|ß)e|str\.|straat|weg|gatan|gasse) \d",
    re.IGNORECASE,
)
_DIGIT_OR_SIGN = re.compile(r"[\d@_]|--")  # without these, cells are words
_SMALLEST_CARD = 10**12
_SESSION = re.compile(r"(?i)sess(?:ion)?[ _-]?(?:id)?$")  # a long random id is what logs one in
_HOUSE_NUMBER = re.compile(r"(?!(?:19|20)\d\d )\d{1,6}\w?,? [^\W\d]{3,}+ [^\W\d]")  # and no year
_NUMBERED, _CELLS_A_LABEL = re.compile(r"([A-Za-z_-]+)#\d+"), 4
_HANDLE = re.compile(r"@\w{2,30}")
_DATE_AS_DIGITS = re.compile(
    r"\d\d[0156]\d[0-3]\d|(?:18|19|20)\d{6}|\d{3,4}(?:19|20)\d\d|-?\d{9,10}|[1-4]\d{4}"
)
_NAME_SHAPED = re.compile(r"[^\W\d_](?:[^\W\d]|[ .,'\"()-]){1,60}")
_URL_WITH_PASSWORD = re.compile(r"://[^\s/:]*+:\S+@")
_LOCAL_IP = re.compile(
    r"(?:0|10|127|169\.254|172\.(?:1[6-9]|2\d|3[01])|192\.168|22[4-9]|2[3-5]\d)\.|f|:"
)
_MAC_ADDRESS = re.compile(r"(?i)[\da-f]{2}([:-])(?:[\da-f]{2}\1){4}[\da-f]{2}")
_TOKEN_WORDS = frozenset({"key", "token", "cookie", "jwt", "auth", "apikey", "authorization"})
_EXPLICIT = re.compile(
    r"(?:api|access|secret|private|auth|licen[cs]e|session|refresh|reset|encryption|ssh|signing|app)"
    r"(?:key|token)|(?:user|db|admin|login)pass|authorization"
)
_INVENTORY_WORDS = frozenset({"invoice", "order", "product", "sku", "item", "part", "imei"})


def _is_ip(cell: str) -> bool:
    try:
        return bool(ipaddress.ip_address(cell))
    except ValueError:
        return False


def _is_date(cell: str) -> bool:
    from ..tables.dates import looks_like_date  # it brings Arrow, which the linker does without

    return looks_like_date(cell)


def _is_credential(cell: str) -> bool:
    found = tokens.KNOWN_TOKEN.search(cell) or tokens.PRIVATE_KEY.match(cell)
    return bool(found or _URL_WITH_PASSWORD.search(cell))


def _has_digits(least: int) -> Callable[[str], bool]:
    return lambda cell: sum(map(str.isdigit, cell)) >= least


Test = Callable[[str], object]
# What cells show by themselves, with the share of them that must.
_BY_CELLS: list[tuple[Kind, Test, float]] = [
    (Kind.TOKEN, _is_credential, _SOME),
    (Kind.EMAIL, lambda cell: "@" in cell and cell.count(" ") < 4 and EMAIL.search(cell), _SOME),
    (Kind.ACCOUNT_NUMBER, identifiers.is_card_number, _MOST),
    (Kind.ACCOUNT_NUMBER, identifiers.is_iban, _SOME),
    (Kind.NATIONAL_ID, identifiers.is_national_id, _MOST),
    (Kind.PHONE, identifiers.PHONE.fullmatch, _MOST),
    (Kind.IP_ADDRESS, lambda cell: not _LOCAL_IP.match(cell) and _is_ip(cell), _MOST),
    (Kind.DEVICE_ADDRESS, _MAC_ADDRESS.fullmatch, _MOST),
    (Kind.ADDRESS, _STREET.match, _MOST / 2),
    (Kind.USER_NAME, _HANDLE.fullmatch, _MOST),
    (Kind.PASSWORD, tokens.looks_like_password, _MOST),
    (Kind.TOKEN, quotes_credential, _MOST),
]
# What a cell must be like for the column's name to be believed: `has_phone` holds no number.
_BY_NAME: dict[Kind, Test] = {
    Kind.PASSWORD: lambda cell: len(cell) >= 3,
    Kind.NATIONAL_ID: _has_digits(4),
    Kind.ACCOUNT_NUMBER: _has_digits(6),
    Kind.BIRTH_DATE: lambda cell: _is_date(cell) or _DATE_AS_DIGITS.fullmatch(cell),
    Kind.EMAIL: lambda cell: "@" in cell or " at " in cell,
    Kind.PHONE: lambda cell: _has_digits(7)(cell) and not _is_date(cell),
    Kind.IP_ADDRESS: _is_ip,
    Kind.ADDRESS: lambda cell: len(cell) > 8 and not cell.isdigit(),
    Kind.USER_NAME: lambda cell: not cell.isdigit() and cell.count(" ") < 3,
    Kind.NAME: lambda cell: not cell.isdigit(),
}
_ANSWERS = frozenset({"yes", "no", "true", "false", "unknown", "none", "pass", "fail", "n/a"})


def with_sensitivity(column: ColumnProfile, declared: str | None = None) -> ColumnProfile:
    """Label a column. What a user has `declared` counts before what is recognised."""
    kind = Kind(column.sensitive_kind) if column.sensitive_kind else recognise(column)
    label = declared or (kind and kind.label)
    if not label and not column.declared_sensitivity:
        return column
    return replace(
        column,
        sensitivity=None if label == NEITHER else label,
        sensitive_kind=kind.value if kind and label != NEITHER else None,
        declared_sensitivity=declared,
    )


def recognise(column: ColumnProfile) -> Kind | None:
    """Return what is secret or personal about a column whose text type is known, if anything."""
    if column.type == "boolean":
        return None
    suggested, level = suggested_kinds(column.name), secrecy(column.name)
    if column.type == "date":
        return Kind.BIRTH_DATE if Kind.BIRTH_DATE in suggested else None
    if column.is_text and not column.distinct_sample:
        return _by_name_alone(column, suggested, level)
    if column.is_number and not (suggested or level or (column.maximum or 0) > _SMALLEST_CARD):
        return None
    if not (cells := _cells(column)):
        return None
    is_session = _SESSION.search(column.name)
    if is_session and _share(lambda c: len(c) >= 16 and tokens.looks_generated(c), cells) >= _MOST:
        return Kind.TOKEN
    if level and (kind := _secret_kind(column, level, cells)):
        return kind
    for kind, test in _BY_NAME.items():
        if kind in suggested and _share(test, cells) >= 0.5:
            return kind
    if not column.distinct_sample:  # numbers show nothing but a check digit
        return Kind.ACCOUNT_NUMBER if _share(identifiers.is_card_number, cells) >= _MOST else None
    unlikely = {
        Kind.NATIONAL_ID: not _INVENTORY_WORDS.isdisjoint(split_words(column.name)),
        Kind.PASSWORD: _are_numbered(cells),
    }
    for kind, test, least in _BY_CELLS if _DIGIT_OR_SIGN.search("".join(cells)) else ():
        if _share(test, cells) >= least and not unlikely.get(kind):
            return kind
    if column.entity_kind == "place" and _share(_HOUSE_NUMBER.match, cells) >= _MOST:
        return Kind.ADDRESS
    return Kind.NAME if _holds_names(column, cells) else None


def _by_name_alone(
    column: ColumnProfile, suggested: frozenset[Kind], level: Secrecy
) -> Kind | None:
    """A stored column whose texts are all rare has no cell to go by."""
    if not column.filled:
        return None
    words = split_words(column.name)
    if _EXPLICIT.search("".join(words)):
        return Kind.TOKEN
    if level is Secrecy.CERTAIN and _TOKEN_WORDS.isdisjoint(words):
        return Kind.PASSWORD
    if kind := next((kind for kind in _BY_NAME if kind in suggested), None):
        return kind
    is_many = column.distinct >= _MANY_NAMES or may_name_people(column.name)
    is_name = column.entity_kind == "person" and is_many and not names_things(column.name)
    return Kind.NAME if is_name else None


def _cells(column: ColumnProfile) -> list[str]:
    if column.distinct_sample:
        # The commonest cells are those that a graph would keep.
        texts = [
            *(str(value) for value, _ in column.frequent),
            *column.distinct_sample[:CELLS_READ],
        ]
        cells = dict.fromkeys(text.strip()[:_LONGEST_CELL] for text in texts)
        return [cell for cell in cells if cell and cell.lower() not in _ANSWERS]
    numbers = column.sample[:: len(column.sample) // CELLS_READ + 1]
    is_whole = all(float(number).is_integer() for number in numbers)
    return list(dict.fromkeys(str(int(number)) for number in numbers)) if is_whole else []


def _are_numbered(cells: Sequence[str]) -> bool:
    """Whether a few labels are told apart by their numbers, as Ticket#12 and Ticket#13 are."""
    labels = [found[1] for cell in cells if (found := _NUMBERED.fullmatch(cell))]
    return len(labels) == len(cells) >= _CELLS_A_LABEL * len(set(labels))


def _share(test: Test, cells: Sequence[str]) -> float:
    return sum(bool(test(cell)) for cell in cells) / len(cells)


def _secret_kind(column: ColumnProfile, level: Secrecy, cells: list[str]) -> Kind | None:
    words = [word for word in split_words(column.name) if not word.isdigit()]
    is_token = not _TOKEN_WORDS.isdisjoint(words)
    if level is Secrecy.CERTAIN and not is_token and words[-1] != "pass":
        return Kind.PASSWORD if _share(lambda cell: len(cell) >= 4, cells) >= 0.5 else None
    # A key may be a table's, a token a word, and a pass a ticket or a footballer's.
    is_explicit = _EXPLICIT.search("".join(words))

    def is_secret(cell: str) -> bool:
        if is_explicit:
            return len(cell) >= 6
        if level is Secrecy.POSSIBLE or words[-1] == "key":
            return tokens.is_random(cell) and not (cell.islower() or cell.isupper())
        return " " not in cell and len(cell) >= 6 and not (cell.isalpha() or cell.isdigit())

    if _share(is_secret, cells) < 0.5:
        return None
    return Kind.TOKEN if is_token else Kind.PASSWORD


def _holds_names(column: ColumnProfile, cells: list[str]) -> bool:
    if column.entity_kind == "person":
        # A few single words, such as foreign towns, give the model too little to go by.
        is_ample = column.distinct >= _MANY_NAMES or _share(lambda c: " " in c, cells) >= _MOST
        return not names_things(column.name) and (is_ample or may_name_people(column.name))
    is_other = column.entity_kind in ("organisation", "product")
    is_shaped = _share(_NAME_SHAPED.fullmatch, cells) >= _MOST
    return names_people(column.name) and is_shaped and not is_other
