"""Take credentials, email addresses and personal numbers out of text.

Every pattern either never gives back what it has matched or looks a bounded way ahead, so the
time is linear in the length of the text.
"""

import re

from . import commands
from .identifiers import PHONE, SOCIAL_SECURITY_NUMBER, is_card_number, is_iban
from .secret_names import Secrecy, secrecy
from .tokens import KNOWN_TOKEN, PRIVATE_KEY, is_random, looks_generated, looks_like_password

MASK = "***"
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xls", ".xlsx", ".json", ".txt", ".data")
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++(?:@|%40)[\w-]++(?:\.[\w-]++)++")

_PLACEHOLDER = re.compile(
    r"\$[A-Z_]++|\$\{\w++\}|\{\d?\}|%s|%\(\w++\)s|\?|<[\w/|]++>|\[\w++\]|\*++"
)
_FOLDER = re.compile(r"\.{0,2}/|~|[A-Za-z]:[/\\]")

# A password may hold any sign, so a login reaches to the last "@". After a web address's colon,
# digits and a slash are a port.
_URL_LOGIN = re.compile(
    r"""(?:(?<=http://)|(?<=https://))(?![(\[])[^\s/:]*+:(?!\d++/)\S{0,200}(?=@)
      | (?<=://)(?<!http://)(?<!https://)(?![(\[])[^\s/:]*+:[^\n]{0,200}(?=@)
      | (?<=://)(?![(\[])[^\s/'"]{1,400}(?=@)""",
    re.VERBOSE,
)
_DSN_LOGIN = re.compile(r"(?<![\w/.-])\w++[:/](?!/)([^\s@'\":]{1,100}+)(?=@[\w(/])")
_SCHEME = re.compile(r"\b((?:Bearer|bearer|Basic|Token) ++)([\w.~+/=-]{6,}+)")
_NAMED = re.compile(
    r"""(?<![\w-])(?P<name>[\w-]++)(?:\.[\w.-]{1,80}+(?==))?
    (?P<link>\\?['"]?\]?[ \t]*+(?:=>|:=|%3[Dd]|=(?!=)|:(?!//)|：)[ \t]*+
      | \\?['"][)\]]\.\w{1,20}+(?:\(|[ ]?=[ ]?) | > | ["']\ value=
      | [ \t]++(?:(?:is:?|like|LIKE)\ |(?:in|IN)\ ?\()?)
    """,
    re.VERBOSE,
)
_QUOTED = r"""[bruNE]?\\?(?:"([^"\n]*+)"?|'((?:[^'\n]|'')*+)'?)|(\{(?:[^}\n]|\}\}){0,200}+\})"""
_WORD = re.compile(rf"""{_QUOTED}|((?:[^\s&;'"]|[&;](?![\w -]{{1,30}}+=|\s|$))++)""")
_PHRASE = re.compile(rf"""{_QUOTED}|((?:[^\n;'"]|;(?![\w -]{{1,30}}+=|\s|$))++)""")
_ELEMENT = re.compile(r"([^<\n]++)(?=</)")
_PHRASE_ENDS = re.compile(r"[^\n;=]{1,100}+;")
_NOT_A_WORD = re.compile(r"(?=.*[^\W\d])(?=.*[\d!@#$%^&*_]\S|.*\d$)[^\s{}()]{5,}")
_QUERY_SECRETS = ("key", "sig", "signature", "code", "ticket")

_LONG_RUN = re.compile(r"[A-Za-z0-9+/_-]{20,}+=*+")
_PIECE = re.compile(r"[A-Za-z0-9+]{20,}+")
_HEX = re.compile(r"[0-9a-f]{24,}+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_ACCOUNT = re.compile(r"(?<![\w.-])(?:\d(?:[ -]?\d){12,18}|[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30})\b")
_DIGITS = re.compile(r"\d{4}|\+\d|\d\d \d\d ")
_WORTH_A_LOOK = re.compile(r"[@=:%>：\s]|[\w+/.-]{16}|\d{4}")
_SHORTEST_SECRET_TEXT = 6
_JUDGED_CHARACTERS = 200  # of a value; reading more of each would take quadratic time


def mask(text: str, *, keeps_random: bool = False) -> str:
    """Replace credentials, email addresses and personal numbers with `***`.

    In code, a long random string is likely a key. In a table it is likely an id: `keeps_random`.

    >>> mask("postgresql://ann:hunter2@db/shop?sslmode=require")
    'postgresql://***@db/shop?sslmode=require'
    """
    if len(text) < _SHORTEST_SECRET_TEXT or not _WORTH_A_LOOK.search(text):
        return text
    if "-----" in text:
        text = PRIVATE_KEY.sub(MASK, text)
    if "@" in text or "%40" in text:
        text = _URL_LOGIN.sub(MASK, text)
        text = EMAIL.sub(MASK, _DSN_LOGIN.sub(_without_last_group, text))
    if " " in text:
        text = _without_command_secrets(text)
    text = _without_named_values(_SCHEME.sub(_without_bearer, KNOWN_TOKEN.sub(MASK, text)))
    if _DIGITS.search(text):
        text = _ACCOUNT.sub(_without_account, SOCIAL_SECURITY_NUMBER.sub(MASK, text))
        text = PHONE.sub(MASK, text)
    return text if keeps_random else _LONG_RUN.sub(_without_random_pieces, text)


def is_harmless(cell: str) -> bool:
    """Tell whether a graph may keep this cell of a column that is neither secret nor personal."""
    return mask(cell) == cell and not looks_like_password(cell)


def quotes_credential(text: str) -> bool:
    """Recognise "Bearer ..." and the likes of `password=...`, also inside JSON."""
    is_pair = ":" in text or "=" in text
    return _SCHEME.sub(_without_bearer, text) != text or (
        is_pair and _without_named_values(text) != text
    )


def is_secret(name: str, value: str) -> bool:
    """Tell whether `value`, going by the name that it is given, is a credential."""
    level = secrecy(name)
    if not level or not value.strip() or _PLACEHOLDER.fullmatch(value):
        return False
    if name.lower() == "pwd" and _FOLDER.match(value):  # the working directory
        return False
    return level is Secrecy.CERTAIN or looks_generated(value)


def _without_last_group(match: re.Match[str]) -> str:
    start, end = (place - match.start() for place in match.span(match.lastindex or 0))
    return match[0][:start] + MASK + " " * match[0][:end].endswith(" ") + match[0][end:]


def _without_command_secrets(text: str) -> str:
    patterns = []
    if commands.SHELL_HINT.search(text):
        patterns += commands.SHELL
    if commands.SQL_HINT.search(text.lower()):
        patterns += commands.SQL
    if commands.IS_SQL.match(text):
        patterns.append(commands.SQL_COMMENT)
    for pattern in patterns:
        text = pattern.sub(_without_last_group, text)
    if commands.MANAGES_LOGINS.search(text):
        text = commands.SQL_STRING.sub(f"'{MASK}'", text)
    if text.startswith(commands.SHELL_STARTS):
        text = commands.COMMAND.sub(_without_later_arguments, text)
    return text


def _without_later_arguments(match: re.Match[str]) -> str:
    """Once a command has named a credential, any bare word that follows may be it."""
    program, *words = match[0].split(" ")
    if program.lstrip("!") in commands.HARMLESS_PROGRAMS:
        return match[0]
    is_named = False
    for place, word in enumerate(words):
        if is_named and commands.BARE_WORD.fullmatch(word):
            words[place] = MASK
        elif not is_named and commands.NAME.fullmatch(word):
            is_named = word in ("login", "user") or bool(secrecy(word))
    return " ".join([program, *words])


def _without_bearer(match: re.Match[str]) -> str:
    is_prose = match[2].isalpha() and match[2][1:].islower() and match[1].strip() != "Bearer"
    return match[0] if is_prose else match[1] + MASK


def _without_account(match: re.Match[str]) -> str:
    return MASK if is_card_number(match[0]) or is_iban(match[0]) else match[0]


def _without_named_values(text: str) -> str:
    pieces, done = [], 0
    for match in _NAMED.finditer(text):
        if match.start() >= done and (span := _secret_after(match)):
            pieces += [text[done : span[0]], MASK]
            done = span[1]
    return "".join([*pieces, text[done:]])


def _secret_after(match: re.Match[str]) -> tuple[int, int] | None:
    """Locate the value that follows a name, if the name makes it a credential."""
    text, link = match.string, match["link"].strip()
    name = text[match.start() : match.start("link")]
    if not secrecy(name) and not name.lower().endswith(_QUERY_SECRETS):
        return None
    before = text[max(match.start() - 40, 0) : match.start()]
    if before.endswith(("?", "&")) and name.lower().endswith(_QUERY_SECRETS):
        name = "secret"
    if before.endswith("{") and link == ":":  # a field of a format string
        return None
    if link == ">":
        pattern = _ELEMENT
    elif link == ":" or (link == "=" and _PHRASE_ENDS.match(text, match.end())):
        pattern = _PHRASE if secrecy(name) is Secrecy.CERTAIN else _WORD
    else:
        pattern = _WORD
    value = pattern.match(text, match.end(), match.end() + _JUDGED_CHARACTERS)
    if not (value and value.lastindex and is_secret(name, value[value.lastindex])):
        return None
    if link in ("", "is", "like", "in (", "in("):
        # A mere space links a name to its value in options, settings and SQL, but seldom in prose.
        is_setting = (
            name.startswith("-")
            or before.endswith(("env ", "set ", "ENV "))
            or (name == "password" and "login " in before)
        )
        is_quoted = value.lastindex < 3 and value[0].endswith(("'", '"')) and len(value[0]) > 2
        if value[0].startswith("-") or not (
            is_setting or is_quoted or _NOT_A_WORD.fullmatch(value[0][:100])
        ):
            return None
    value = pattern.match(text, match.end()) or value
    return value.span(value.lastindex or 0)


def _without_random_pieces(match: re.Match[str]) -> str:
    run, file = match[0], ""
    if match.string.startswith(TABLE_SUFFIXES, match.end()):  # exports have generated names
        file = run.rpartition("/")[2]
        run = run.removesuffix(file)
    if is_random(run) and not run.islower() and not run.isupper():
        return MASK + ("/" + file if file else "")
    run = _HEX.sub(lambda piece: piece[0] if piece[0].isdigit() else MASK, run)
    return _PIECE.sub(lambda piece: MASK if is_random(piece[0]) else piece[0], run) + file
