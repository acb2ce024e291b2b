"""Take credentials and email addresses out of text.

Every pattern starts at the edge of a run of characters and never gives back what it has
matched, so the time is linear in the length of the text.
"""

import re
from functools import lru_cache
from itertools import pairwise

MASK = "***"

_WORD = re.compile(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]++")
_ALWAYS_SECRET = re.compile(
    r"pass(?:word|wd|phrase|code)|secret(?!ar|ion|ed)|credential"
    r"|(?:api|access|private|auth|app|license|account)(?:key|token)"
)
_SECRET_ENDINGS = frozenset(
    {"pwd", "pw", "pass", "auth", "oauth", "authorization", "bearer", "cookie", "creds", "pat"}
)
_NAMES_A_SECRET = frozenset(
    "file path dir url uri name names col cols column columns field length len label prompt "  # noqa: SIM905
    "type count strength env id ids".split()
)
# What comes before "key" or "token" in names from data handling and text processing.
_ORDINARY_QUALIFIERS = frozenset(
    "sort sorting primary foreign join merge group partition index row col column dict cache "  # noqa: SIM905
    "left right label target feature input output image text data id time date metric lookup "
    "pad padding unk unknown oov bos eos sos cls sep mask start end stop special next last "
    "first second prev current new old max min num n per by is use forward backward".split()
)
_PLACEHOLDER = re.compile(r"\$\w++|\$?\{[^{}]*+\}|%s|<[\w/|]++>|\[\w++\]|\*++")

_ONE_WORD = re.compile(r"[\w+/=.:!@#$%&*-]{8,}+")
_FOLDER = re.compile(r"\.{0,2}/|~|[A-Za-z]:[/\\]")
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xls", ".xlsx", ".json", ".txt", ".data")

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?:[^-]++|-(?!----END))*+(?:-----END [A-Z ]{0,40}-----)?"
)
_KNOWN_TOKEN = re.compile(
    r"""(?<![\w-])(?:
        (?:sk|pk|rk)[-_](?:live|test|proj|ant|or)[-_][\w-]{8,}+ | sk-[\w-]{16,}+
      | (?:gh[pousr]|hf|gsk|npm|r8|KGAT|shpat)_[A-Za-z0-9]{16,}+
      | (?:github_pat_|glpat-|xox[abeprs]-|xapp-|pypi-Ag|AIza|GOCSPX-|ya29\.|dapi(?=\d))[\w.-]{10,}+
      | (?:AKIA|ASIA)[A-Z0-9]{12,}+
      | (?:[ps]k\.)?eyJ[\w-]{8,}+(?:\.[\w-]++)*+ | SG\.[\w-]{16,}+\.[\w-]++
      | (?:bot)?\d{8,10}:[\w-]{30,}+
    ) | (?<=hooks\.slack\.com/services/)[\w/]++ | (?<=/api/webhooks/)[\w/-]++""",
    re.VERBOSE | re.ASCII,
)
_AUTHORITY = re.compile(r"(?<=://)[^\s/'\"]++")
_DSN_LOGIN = re.compile(r"(?<![\w/.-])(\w++[:/])[^\s/@'\":]++(?=@[\w(])")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++(?:@|%40)[\w-]++(?:\.[\w-]++)++")
_SCHEME = re.compile(r"\b((?:Bearer|bearer|Basic|Token) ++)([\w.~+/=-]{6,}+)")
_NAMED = re.compile(
    r"(?<![\w-])(?P<name>[\w-]++)(?P<link>\\?['\"]?\]?[ \t]*+(?:=(?!=)|:(?!//))[ \t]*+|[ \t]++)"
)
_VALUE = re.compile(r"""[bru]?\\?(?:"([^"\n]*+)"?|'([^'\n]*+)'?)|([^\s&;'"]++)""")
_SHELL_LOGIN = re.compile(
    r"""((?<!\S)(?:-u|--user)[ =]['"]?[^\s:]{1,80}+:
      | \b(?:mysql\w{0,5}|sshpass|login|unzip|7z)\b[^\n]{0,120}?\s-[pP]\ ?
      | \b(?:(?:wandb|huggingface-cli)\ login|authtoken)\ (?:--relogin\ )?(?!-)
    )[^\s]++""",
    re.VERBOSE,
)
_LONG_RUN = re.compile(r"[A-Za-z0-9+/_-]{20,}+=*+")
_PIECE = re.compile(r"[A-Za-z0-9+]{20,}+")
_HEX = re.compile(r"[0-9a-f]{24,}+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_WORDY = re.compile(r"[A-Z]?[a-z]{4,}+|[A-Z]{5,}+")
_WORTH_A_LOOK = re.compile(r"[@=:%]|[\w+/.-]{16}|\s")
_SECRET_HINT = re.compile(r"key|token|pass|pw|secret|auth|cred|cookie|sig|bearer|appid")


def mask(text: str) -> str:
    """Replace credentials and email addresses with `***`.

    >>> mask("postgresql://ann:hunter2@db/shop?sslmode=require")
    'postgresql://***@db/shop?sslmode=require'
    """
    if len(text) < 6 or not _WORTH_A_LOOK.search(text):
        return text
    if "-----" in text:
        text = _PRIVATE_KEY.sub(MASK, text)
    if "@" in text or "%40" in text:
        text = _AUTHORITY.sub(_without_userinfo, text)
        text = _EMAIL.sub(MASK, _DSN_LOGIN.sub(rf"\1{MASK}", text))
    if " -" in text or "login " in text or "authtoken " in text:
        text = _SHELL_LOGIN.sub(rf"\1{MASK}", text)
    text = _SCHEME.sub(_without_bearer, _KNOWN_TOKEN.sub(MASK, text))
    if _SECRET_HINT.search(text.lower()):
        text = _without_named_values(text)
    return _LONG_RUN.sub(_without_random_pieces, text)


@lru_cache(maxsize=8192)
def secrecy(name: str) -> int:
    """Rate a name: 2 if its value is a credential, 1 if it may be one, else 0."""
    words = [word.lower() for word in _WORD.findall(name[-100:])]
    if not words or words[-1] in _NAMES_A_SECRET:
        return 0
    last = words[-1]
    if _ALWAYS_SECRET.search("".join(words)) or last == "appid":
        return 2
    if last not in _SECRET_ENDINGS and last not in ("key", "token"):
        return 0
    if len(words) > 1:
        return 1 if words[-2] in _ORDINARY_QUALIFIERS else 2
    return 2 if name.isupper() else {"key": 1, "pat": 0}.get(last, 2)  # "pat" is a pattern


def is_secret(name: str, value: str) -> bool:
    """Tell whether `value`, going by the name that it is given, is a credential."""
    level = secrecy(name)
    if not level or not value.strip() or _PLACEHOLDER.fullmatch(value):
        return False
    if name.lower() == "pwd" and _FOLDER.match(value):  # the working directory
        return False
    return level == 2 or looks_generated(value)


def looks_generated(value: str) -> bool:
    """Tell a value such as "a81f3c9e" from a name such as "feature_12"."""
    if not _ONE_WORD.fullmatch(value) or value.isdigit() or not any(map(str.isdigit, value)):
        return False
    return _changes(value) >= 3 or (len(value) >= 16 and "_" not in value)


def _without_userinfo(match: re.Match[str]) -> str:
    _, at, host = match[0].rpartition("@")
    is_pattern = match[0].startswith(("(", "["))
    return f"{MASK}@{host}" if at and not is_pattern else match[0]


def _without_bearer(match: re.Match[str]) -> str:
    is_prose = match[2].isalpha() and match[2][1:].islower() and match[1].strip() != "Bearer"
    return match[0] if is_prose else match[1] + MASK


def _without_named_values(text: str) -> str:
    pieces, done = [], 0
    for match in _NAMED.finditer(text):
        name, start = match["name"], match.start()
        before = text[max(start - 5, 0) : start]
        if before.endswith(("?", "&")) and name.lower().endswith(("key", "sig", "signature")):
            name = "secret"
        # A bare space links a name to its value only in options and in `%env NAME value`.
        is_linked = match["link"].strip() or name.startswith("--") or before.endswith("env ")
        is_format_field = before.endswith("{") and match["link"] == ":"
        if start < done or not is_linked or is_format_field or not secrecy(name):
            continue
        if (value := _VALUE.match(text, match.end())) and value.lastindex:
            start, end = value.span(value.lastindex)
            kept = value[value.lastindex]
            pieces += [text[done:start], MASK if is_secret(name, kept) else kept]
            done = end
    return "".join([*pieces, text[done:]])


def _without_random_pieces(match: re.Match[str]) -> str:
    run, file = match[0], ""
    if match.string.startswith(TABLE_SUFFIXES, match.end()):  # exports have generated names
        file = run.rpartition("/")[2]
        run = run.removesuffix(file)
    if _is_random(run) and not run.islower() and not run.isupper():
        return MASK + ("/" + file if file else "")
    run = _HEX.sub(lambda piece: piece[0] if piece[0].isdigit() else MASK, run)
    return _PIECE.sub(lambda piece: MASK if _is_random(piece[0]) else piece[0], run) + file


def _is_random(run: str) -> bool:
    """Generated text keeps switching between digits and cases, and holds few words."""
    characters = sum(map(str.isalnum, run))
    in_words = sum(map(len, _WORDY.findall(run)))
    return characters >= 20 and _changes(run) * 3.5 >= characters and in_words * 2 < characters


def _changes(run: str) -> int:
    """Count the switches to a capital, and those to or from a digit."""
    return sum(
        a.isalnum()
        and b.isalnum()
        and (a.isdigit() != b.isdigit() or (a.islower() and b.isupper()))
        for a, b in pairwise(run)
    )
