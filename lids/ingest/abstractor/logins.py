"""Tell the calls that connect, log in or authenticate, and which of their literals to keep."""

import re
from enum import Enum, auto
from functools import lru_cache

from ...privacy.secret_names import Secrecy, secrecy
from ...tables.words import split_words
from . import api_index


class Purpose(Enum):
    AUTHENTICATES = auto()  # any argument may be a credential
    CONNECTS = auto()  # the first argument may say where to
    UNKNOWN_CLIENT = auto()  # an unknown class, or a call that is handed a credential by name
    UNKNOWN = auto()  # of a library that LiDS knows nothing about


_AUTHENTICATES = re.compile(
    r"\b(?:log ?[io]n|sign ?(?:in|up)|o?auth(?:enticat\w+|ori[sz]\w+)?|credentials?|autenticar?"
    r"|anmelden|(?:en|de)crypt\w*|unlock|(?:hash|check)pw|fernet|cipher|hmac|jwt|pbkdf|scrypt"
    r"|totp|signer|(?:simple|sasl) bind|(?:create|add|register) (?:super)?user$|kinit"
    r"|send ?(?:keys|line)|typewrite|pw|communicate"
    r"|sha|md|pass$|compare digest|b encode)\b"
)
_CONNECTS = re.compile(
    r"\b(?:\w*connect|conn|connection|connector|conect\w+|conex\w+|connexion|verbind\w+|client"
    r"|session|create (?:async )?engine|driver|bot|api|(?<!get )database|db|pool|tunnel"
    r"|transport|proxy|s?ftp\w?|smtp|imap|pop ssl|ssh|ldap|redis|telnet|make ?dsn|url create)\b"
)
# Whatever these are asked to do, they do with a key or a login.
_SECURITY_LIBRARIES = frozenset(
    "jwt jose hmac hashlib bcrypt passlib argon2 cryptography Crypto Cryptodome nacl pyotp keyring "  # noqa: SIM905
    "itsdangerous pyAesCrypt gnupg crypt pykeepass msoffcrypto".split()
)
# Libraries outside the index whose arguments are the names of models, layers and columns.
_DATA_LIBRARIES = frozenset(
    "tensorflow tf tensorflow_hub tensorflow_datasets tflearn theano mxnet jax flax torchvision "  # noqa: SIM905
    "torchtext timm fastai transformers datasets sentence_transformers spacy gensim cv2 skimage "
    "imageio librosa pyspark dask modin cudf catboost optuna hyperopt shap h2o pycaret gym "
    "gymnasium ultralytics bokeh altair folium geopandas plotnine sympy IPython ipywidgets "
    "streamlit tkinter bs4 h5py xarray kagglehub graphviz pydot wordcloud pyarrow "
    "pymc pymc3 sqlalchemy dash".split()
)
# Parameters that say where the data is, or how to talk to its server.
_HARMLESS_WORDS = frozenset(
    "host hostname hosts server address addr port database db dbname schema catalog warehouse "  # noqa: SIM905
    "keyspace table collection index bucket container region project dataset service path file "
    "filename dir url uri endpoint dsn driver drivername dialect scheme protocol charset encoding "
    "mode sslmode timeout version level format method model algorithm algorithms target scope "
    "scopes name".split()
)
# Methods that put their argument into the thing that they are called on, or compare it with that.
SETTERS = re.compile(r"fill|type|insert|set|write|send|append|add|extend|isin|eq$|startswith")
# Whatever is handed over beside a user's name may be the password.
NAMES_A_USER = re.compile(r"(?i)(?:\w+_)?(?:user_?(?:name)?|usr|uname|login|usuario|benutzer)$")
_USER_WORDS = frozenset({"user", "login", "account"})
_ADDRESS = re.compile(
    r"[\w+.-]++://|jdbc:|\.{0,2}/[\w.-]++/|[\w./\\: -]*\.(?:db|sqlite3?|duckdb|json|ya?ml|ini|cfg"
    r"|pem|csv|xlsx?|txt|zip|pdf|png|jpg|h5|pkl|pt|html)$"
    r"|(?i:.*\b(?:host|server|driver|dsn|dbname|database|data source|\w*endpoint\w*) ?=)"
)
_KNOWN_CONNECTORS = (".connect", ".FTP", ".FTP_TLS", "_engine", ".URL", ".URL.create")
# What is sent down a connection, or to a program, may answer a prompt for a password.
_SENDERS = frozenset({"write", "send", "sendall", "sendcmd", "docmd", "run", "start"})
RUNNERS = frozenset({"run", "call", "check_call", "check_output"})
FILLERS = frozenset({"substitute", "safe_substitute", "format_map", "render"})
_SHORTEST_PASSWORD = 6
_HOST_OR_FILE = re.compile(
    r"localhost\b|:memory:|\w++/[^\s@:]++@|(?:postgresql|mysql|mssql|oracle|redshift)(?:\+\w++)?$"
    r"|[\w-]++(?:\.[\w-]++)++(?::\d++)?(?:/\w++)?$"
)
# One word that is no name: it mixes letters with digits or signs, and is no identifier or formula.
_ODD_WORD = re.compile(r"(?=.*[A-Za-z])(?=.*[\d!@$&])[A-Za-z\d][^\s/\\.:,=<>(){}\[\]%_*+]{5,}")


@lru_cache(maxsize=1 << 14)
def purpose_of(name: str, *, is_resolved: bool) -> Purpose | None:
    """Classify a callee. Its `name` is a full one if resolved, else as the code spells it."""
    library, last = name.partition(".")[0], name.rpartition(".")[2]
    words = _words(last)
    if library in _SECURITY_LIBRARIES or _AUTHENTICATES.search(words):
        return Purpose.AUTHENTICATES
    if secrecy(last) is Secrecy.CERTAIN and not words.startswith(("get", "load", "read", "ask")):
        return Purpose.AUTHENTICATES
    if is_resolved and last in _SENDERS and _CONNECTS.search(_words(name.rpartition(".")[0])):
        return Purpose.AUTHENTICATES
    if is_resolved and (api_index.has_library(library) or library in _DATA_LIBRARIES):
        return Purpose.CONNECTS if name.endswith(_KNOWN_CONNECTORS) else None
    if _CONNECTS.search(words):
        return Purpose.CONNECTS
    if not is_resolved:
        return None
    return Purpose.UNKNOWN_CLIENT if api_index.is_class(name) else Purpose.UNKNOWN


@lru_cache(maxsize=1 << 12)
def is_harmless_parameter(name: str) -> bool:
    words = split_words(name)
    return bool(words) and words[-1] in _HARMLESS_WORDS and _USER_WORDS.isdisjoint(words)


def is_address(text: str, *, is_first: bool) -> bool:
    """Recognise what lineage needs. A login inside it is masked like one in any other text."""
    return bool(_ADDRESS.match(text) or (is_first and _HOST_OR_FILE.match(text)))


def is_one_word(text: str) -> bool:
    """Recognise what may be a key: no sentence, path, model's name or identifier."""
    return is_odd_word(text) or (len(text) >= _SHORTEST_PASSWORD and text.isalnum())


def is_odd_word(text: str) -> bool:
    return len(text) <= 200 and _ODD_WORD.fullmatch(text) is not None


def _words(name: str) -> str:
    return " ".join(word for word in split_words(name) if not word.isdigit())
