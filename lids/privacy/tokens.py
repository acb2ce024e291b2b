"""Tell keys, tokens and passwords from words by their shape."""

import re
from itertools import pairwise

PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?:[^-]++|-(?!----END))*+(?:-----END [A-Z ]{0,40}-----)?"
)
KNOWN_TOKEN = re.compile(
    r"""(?<![\w-])(?:
        (?:sk|pk|rk)[-_](?:live|test|proj|ant|or)[-_][\w-]{8,}+ | sk-[\w-]{16,}+
      | (?:gh[pousr]|hf|gsk|npm|r8|KGAT|shpat|whsec)_[A-Za-z0-9]{16,}+
      | (?:github_pat_|glpat-|xox[abeprs]-|xapp-|pypi-Ag|AIza|GOCSPX-|ya29\.|dapi(?=\d))[\w.-]{10,}+
      | (?:AKIA|ASIA)[A-Z0-9]{12,}+
      | (?:[ps]k\.)?eyJ[\w-]{8,}+(?:\.[\w-]++)*+ | SG\.[\w-]{16,}+\.[\w-]++
      | (?:bot)?\d{8,10}:[\w-]{30,}+
      | (?:\$(?:2[abxy]|argon2\w{1,2}|apr1|scrypt|pbkdf2[\w-]{0,8}|[156y])|pbkdf2[_:][\w:]{1,20})
        \$[\w./+=,$-]{16,}+  # a password's hash
    ) | (?<=hooks\.slack\.com/services/)[\w/]++ | (?<=/api/webhooks/)[\w/-]++""",
    re.VERBOSE | re.ASCII,
)

_ONE_WORD = re.compile(r"[\w+/=.:!@#$%&*-]{8,}+")
_WORDY = re.compile(r"[A-Z]?[a-z]{4,}+|[A-Z]{5,}+")
# What password policies ask for: letters, a digit and a sign that names and paths do not hold.
_POLICY_PASSWORD = re.compile(
    r"(?=.*[a-z])(?=.*[A-Za-z]{2})(?=.*\d)(?=.+[!@#$&])[A-Za-z\d][\w!@#$%^&*?+-]{7,63}", re.ASCII
)
_SHORTEST_RANDOM = 20


def looks_generated(value: str) -> bool:
    """Tell a value such as "a81f3c9e" from a name such as "feature_12"."""
    if not _ONE_WORD.fullmatch(value) or value.isdigit() or not any(map(str.isdigit, value)):
        return False
    return _switches(value) >= 3 or (len(value) >= 16 and "_" not in value)


def looks_like_password(value: str) -> bool:
    """Recognise a value such as "Tr0ub4dor&3", whatever it is called."""
    return len(value) <= 64 and _POLICY_PASSWORD.fullmatch(value) is not None


def is_random(run: str) -> bool:
    """Generated text keeps switching between digits and cases, and holds few words."""
    characters = sum(map(str.isalnum, run))
    in_words = sum(map(len, _WORDY.findall(run)))
    return (
        characters >= _SHORTEST_RANDOM
        and _switches(run) * 3.5 >= characters
        and in_words * 2 < characters
    )


def _switches(run: str) -> int:
    """Count the switches to a capital, and those to or from a digit."""
    return sum(
        a.isalnum()
        and b.isalnum()
        and (a.isdigit() != b.isdigit() or (a.islower() and b.isupper()))
        for a, b in pairwise(run)
    )
