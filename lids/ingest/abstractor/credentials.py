"""Find the literals that the code uses as credentials, wherever they were first written."""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...privacy.commands import IS_SQL
from ...privacy.masking import MASK, is_secret, mask
from ...privacy.secret_names import Secrecy, secrecy
from ...privacy.tokens import looks_generated, looks_like_password
from . import literals, logins
from .cells import printable
from .logins import Purpose
from .outline import Step
from .pieces import concatenate
from .source import MaskedCode
from .values import HOLE, Instance, Text, Value, leaves

_MIN_REPEATED = 6  # a shorter secret, replaced everywhere, would take ordinary words with it
_MAX_REPEATED = 200
_SHORTEST_SUSPECT = 4
_KEYS = ("key", "token")  # often a dictionary's key, or a word of a text
_LARGEST_PORT = 65_535
_NO_SECRETS = frozenset({"", "bearer", "basic", "token", "utf-8", "utf8", "ascii", "latin-1"})
_SECRET_FILE = re.compile(r"netrc|pgpass")
_ACCOUNTS = re.compile(r"(?:^|_)(?:users|accounts|logins?)$", re.IGNORECASE)
_WORD = re.compile(r"\w++")


class Argument(NamedTuple):
    name: str  # empty if it is passed by position to an unknown parameter
    value: Value
    node: ast.expr | None


Literal = tuple[MaskedCode, ast.expr, str]


class Credentials:
    """What is certainly a credential is hidden at once. A suspect is hidden by `settle`."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._values: dict[str, None] = {}
        self._suspects: dict[Literal, None] = {}
        self._repeats: re.Pattern[str] | None = None
        self._concealed: dict[str, str] = {}

    def notice(self, step: Step, given: Argument) -> None:
        """Hide a value if the name that it is given makes it a credential."""
        name = given.name
        if level := secrecy(name):
            # Where text is being processed, a token is a word.
            is_sure = level is Secrecy.CERTAIN and name != "token"
            for text, literal in self._literals(step, given):
                is_evaluated = isinstance(text, Text)
                if is_secret(name, text.replace(HOLE, "")) and (
                    is_sure or is_evaluated or looks_generated(text)
                ):
                    if level is Secrecy.CERTAIN:
                        is_word = text.isalpha() and text.islower()
                        self._hide(*literal, repeats=not (is_word and name.endswith(_KEYS)))
                    elif not logins.is_address(text, is_first=False):
                        self._suspects[literal] = None
        elif _ACCOUNTS.search(name):
            self._suspect(step, given, logins.is_odd_word)

    def notice_call(
        self, step: Step, node: ast.Call, purpose: Purpose | None, arguments: list[Argument]
    ) -> None:
        """Hide what is handed to a login, except what says where the data is."""
        if purpose is None and self._takes_secret(node, arguments):
            purpose, arguments = Purpose.AUTHENTICATES, _without_sql(arguments)
        for place, given in enumerate(arguments if purpose else ()):
            if logins.is_harmless_parameter(given.name):
                continue
            if purpose in (Purpose.AUTHENTICATES, Purpose.CONNECTS):
                is_first = place == 0 and (purpose is Purpose.CONNECTS or len(arguments) > 2)
                self._suspect(step, given, _unless_address(is_first=is_first))
            elif not given.name:
                # After a file or an address, as in `open("a.pdf", ...)`, comes what unlocks it.
                first = arguments[0].value
                unlocks = isinstance(first, str) and logins.is_address(first, is_first=False)
                is_likely = unlocks or purpose is Purpose.UNKNOWN_CLIENT
                test = logins.is_one_word if is_likely else logins.is_odd_word
                self._suspect(step, given._replace(node=None), test)
        keywords = {given.name: given for given in arguments}
        label = arguments[0].value
        if isinstance(label, str) and secrecy(label):  # an option's declaration
            for name in keywords.keys() & {"default", "value", "fallback", "defaultValue"}:
                self.notice(step, keywords[name]._replace(name=label))
            if len(node.args) == len(arguments) == 2 and _names_secret(label):
                self._suspect(
                    step, arguments[1], lambda text: is_secret(label, text) and not secrecy(text)
                )
        elif keywords.keys() >= {"columns", "data"} and any(
            map(_names_secret, leaves(keywords["columns"].value))
        ):
            self._suspect(step, keywords["data"], bool)

    def notice_entries(self, step: Step, entries: Mapping[Any, Value]) -> None:
        """Look through a dictionary or a call's keywords for a login."""
        if any(isinstance(name, str) and _names_user(name) for name in entries):
            for name, value in entries.items():
                is_other = not (_names_user(str(name)) or logins.is_harmless_parameter(str(name)))
                if is_other and isinstance(value, Text):
                    self._suspect(step, Argument("", value, None), logins.is_one_word)

    def notice_items(self, step: Step, items: list[Value], *, is_call: bool) -> None:
        """Look through a list, a tuple or a call's arguments for a name followed by its value."""
        texts = [item for item in items if isinstance(item, Text)]
        if len(texts) < 2:
            return
        if any(text.startswith("-") for text in texts):  # a command line
            self.notice_assembled(concatenate([p for item in items for p in (item, " ")]))
        for place in range(len(items) - 1):
            name, value = items[place : place + 2]
            is_pair = len(items) == 2 or (is_call and place == len(items) - 2)
            if isinstance(name, str) and isinstance(value, Text) and is_secret(name, value):
                is_sure = is_pair and secrecy(name) is Secrecy.CERTAIN
                test = (lambda text: not secrecy(text)) if is_sure else logins.is_odd_word
                self._suspect(step, Argument("", value, None), test)

    def notice_comparison(self, step: Step, named: ast.expr, other: Argument) -> None:
        if isinstance(other.value, Text | list | int):
            for name in literals.spelled_names(named):
                if secrecy(name):
                    test = looks_generated if name == "token" else lambda t, n=name: is_secret(n, t)
                    self._suspect(step, other, test)

    def notice_literal(self, step: Step, node: ast.Constant, text: Text) -> None:
        if looks_like_password(text):
            self._suspects[text.origins[0]] = None
            return
        # Escapes and adjacent literals make the text differ from its source.
        differs = step.source.end(node) - step.source.start(node) != len(text) + 2
        if differs and text.origins[0][1] is node and (masked := mask(text)) != text:
            step.source.hide(node, repr(masked))

    def notice_assembled(self, text: Value) -> None:
        """Hide the pieces that only show as credentials in the string built from them."""
        if isinstance(text, Text) and text.origins and (masked := mask(text)) != text:
            for source, literal, content in text.origins:
                is_lost = len(content) > 2 and masked.count(content) < text.count(content)
                if is_lost and mask(content) == content:
                    self._suspects[source, literal, content] = None

    def notice_values(self, secrets: Iterable[str]) -> None:
        """Hide every copy of the credentials that were found in SQL."""
        for secret in secrets:
            if len(secret) >= _MIN_REPEATED and len(self._values) < _MAX_REPEATED:
                self._values[secret] = None

    def notice_sql(self, text: Text, masked: str) -> None:
        """Show SQL as its own masking left it, and hide the values that were put into it."""
        for source, node, content in text.origins:
            if content == text:
                source.hide(node, repr(masked))
            elif f"'{content}'" in text and content not in masked:
                self._suspects[source, node, content] = None

    def settle(self, needed: Collection[str]) -> None:
        """Hide the suspects, other than the paths and columns that lineage has `needed`."""
        for source, node, content in self._suspects:
            if content not in needed and len(content) >= _SHORTEST_SUSPECT:
                self._hide(source, node, content, repeats=logins.is_odd_word(content))

    def conceal(self, text: str) -> str:
        """Mask `text`, and any copy in it of a credential that was noticed elsewhere."""
        if (known := self._concealed.get(text)) is None:
            known = text
            if self._values:
                self._repeats = self._repeats or re.compile(
                    "|".join(map(_copies_of, sorted(self._values, key=len, reverse=True)))
                )
                known = self._repeats.sub(MASK, known)
            known = self._concealed[text] = mask(printable(known))
        return known

    def _literals(self, step: Step, given: Argument) -> Iterator[tuple[str, Literal]]:
        """Yield the literals behind a value, each beside the whole text that it went into."""
        evaluated = set()
        for text in leaves(given.value):
            for origin in text.origins if isinstance(text, Text) else ():
                evaluated.add(origin[1])
                # A word that was cut from a sentence does not make the sentence a secret.
                if len(origin[2]) <= len(text) or " " not in origin[2]:  # type: ignore[arg-type]
                    yield text, origin  # type: ignore[misc]
        is_known = isinstance(given.value, Text) and HOLE not in given.value
        if given.node is not None and not (is_known and isinstance(given.node, ast.Name)):
            for writer, node, content in literals.sources(step, given.node, self._steps):
                if node not in evaluated and not (content.count(" ") > 3 and writer is not step):
                    yield content, (writer.source, node, content)

    def _suspect(self, step: Step, given: Argument, test: Callable[[str], object]) -> None:
        for text, literal in self._literals(step, given):
            if test(text):
                self._suspects[literal] = None

    def _takes_secret(self, node: ast.Call, arguments: list[Argument]) -> bool:
        """Recognise `find("#password").fill(...)`, and the parameters of SQL on passwords."""
        if not isinstance(node.func, ast.Attribute):
            return False
        if isinstance(sql := arguments[0].value, str) and len(arguments) > 1 and IS_SQL.match(sql):
            return "identified" in sql.lower() or any(map(_names_secret, _WORD.findall(sql)))
        is_setter = isinstance(node.func.value, ast.Call) or logins.SETTERS.match(node.func.attr)
        return bool(is_setter) and any(
            _names_secret(name.rpartition(".txt")[0] or name) or _SECRET_FILE.search(name)
            for name in literals.spelled_names(node.func.value)
        )

    def _hide(
        self, source: MaskedCode, node: ast.expr, content: str, *, repeats: bool = True
    ) -> None:
        if content.replace(HOLE, "").strip(" :\n").lower() in _NO_SECRETS:
            return
        source.hide(node)
        if repeats and len(content) >= _MIN_REPEATED and len(self._values) < _MAX_REPEATED:
            self._values[content] = None


def is_named_secret(node: ast.expr) -> bool:
    return _names_secret(getattr(node, "id", None) or getattr(node, "attr", None))


def is_login_template(callee: Value, node: ast.Call) -> bool:
    template = getattr(callee, "receiver", None)
    texts = template.args if isinstance(template, Instance) else [template]
    texts = [*texts, *literals.spelled_names(getattr(node.func, "value", node))]
    return any(isinstance(text, str) and mask(text) != text for text in texts)


@lru_cache(maxsize=8192)
def is_telling(name: str) -> bool:
    """Tell whether `Credentials.notice` has anything to do for a name. Most have not."""
    return bool(secrecy(name) or _ACCOUNTS.search(name))


@lru_cache(maxsize=8192)
def _names_user(name: str) -> bool:
    return logins.NAMES_A_USER.match(name[-100:]) is not None


def _names_secret(name: Value) -> bool:
    return isinstance(name, str) and name != "token" and secrecy(name) is Secrecy.CERTAIN


def _without_sql(arguments: list[Argument]) -> list[Argument]:
    first = arguments[0].value
    is_sql = isinstance(first, str) and len(arguments) > 1 and IS_SQL.match(first)
    return [Argument("", None, None), *arguments[1:]] if is_sql else arguments


def _unless_address(*, is_first: bool) -> Callable[[str], bool]:
    def test(text: str) -> bool:
        is_port = text.isdecimal() and len(text) <= 5 and int(text) <= _LARGEST_PORT
        return not (is_port or logins.is_address(text, is_first=is_first))

    return test


def _copies_of(secret: str) -> str:
    """A password such as "postgres" also occurs in longer words and in paths, which stay."""
    if secret.isalpha() and secret.islower():
        return rf"(?<![^\W_]){re.escape(secret)}(?![^\W_]|[./]\w|://)"
    return re.escape(secret)
