"""Tell a URL from a path, and take the secrets out of a database's URL."""

import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, unquote, urlencode

from ...errors import LidsError

# `Path` folds the two slashes into one. A scheme of one letter is a drive.
_SCHEME = re.compile(r"(?:jdbc:)?([a-z][a-z0-9_+]+):(?://|/(?=[^/]*@))", re.IGNORECASE)
_SECRET_OPTION = re.compile(
    r"pass(?!file)|pwd|secret|token|credential|odbc_connect|auth|jwt|^sig|(?<!ssl)(?<!ssl_)key",
    re.IGNORECASE,
)
_OPTION = re.compile(r"[?&]([\w.]+)=")
_HOSTS = re.compile(r"(([^:@\[\],]*|\[[\w:.%]+\])(:\d*)?(,|$))+")


def is_url(text: str) -> bool:
    return _SCHEME.match(text) is not None


def scheme_of(url: str) -> tuple[str, str]:
    """Return the scheme in lower case, and all that follows its slashes."""
    found = _SCHEME.match(url)
    assert found is not None
    return found[1].lower(), url[found.end() :]


@dataclass(frozen=True)
class DatabaseUrl:
    scheme: str
    user: str
    host: str  # with its port
    steps: tuple[str, ...]  # the database, and perhaps a table
    options: tuple[tuple[str, str], ...]
    password: str = field(default="", repr=False)
    secret_options: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @classmethod
    def parse(cls, url: str) -> Self:
        """People paste passwords unescaped, so the login ends at the last `@` that can end it."""
        scheme, rest = scheme_of(url)
        # The values of these options may hold an `@` too.
        starts = (
            found.start()
            for found in _OPTION.finditer(rest)
            if found[1] in ("user", "application_name") or _SECRET_OPTION.search(found[1])
        )
        end = rest.rfind("@", 0, next(starts, len(rest)))
        user, _, password = rest[: max(end, 0)].partition(":")
        address, _, query = rest[end + 1 :].partition("?")
        host, _, path = address.partition("/")
        pairs = [pair.partition("=") for pair in query.split("&") if pair]
        if not _HOSTS.fullmatch(host) or "=" in address or not all(sign for _, sign, _ in pairs):
            # Which part is the password is not known, so none is quoted.
            raise LidsError(
                f"That is not {scheme}://USER@HOST:PORT/DATABASE?OPTION=VALUE. "
                "Percent-encode any @, /, ? or & in its parts."
            )
        options = {unquote(name): unquote(value) for name, _, value in pairs}
        steps = tuple(unquote(step) for step in path.split("/") if step)
        if not steps and "dbname" not in options:
            raise LidsError(f"Name the database, as in {scheme}://HOST/DATABASE.")
        steps = steps or (options.pop("dbname"),)
        secret = {name: options.pop(name) for name in list(options) if _SECRET_OPTION.search(name)}
        return cls(
            scheme,
            unquote(user),
            host,
            steps,
            tuple(sorted(options.items())),
            unquote(password),
            tuple(secret.items()),
        )

    @property
    def secrets(self) -> list[str]:
        return list(filter(None, [self.password, *(value for _, value in self.secret_options)]))

    def root(self, password: str = "") -> str:
        login = quote(self.user, safe="") + (password and f":{quote(password, safe='')}")
        return f"{self.scheme}://{login}{'@' if login else ''}{self.host}/"

    def with_secrets(self, **defaults: str) -> str:
        """Return the database's URL for its driver, and for nothing else."""
        query = to_query(defaults | dict(self.options) | dict(self.secret_options))
        return f"{self.root(self.password)}{quote(self.steps[0], safe='')}{query}"


def to_query(options: dict[str, str]) -> str:
    return f"?{urlencode(options, quote_via=quote)}" if options else ""
