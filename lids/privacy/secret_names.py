"""Tell from the name of a variable, argument, option or column whether it holds a credential."""

import re
from enum import IntEnum
from functools import lru_cache

from ..tables.words import split_words, strip_accents


class Secrecy(IntEnum):
    NONE = 0
    POSSIBLE = 1  # as for `sort_key`: the value decides
    CERTAIN = 2


# Sought in the name with its separators removed, and so long enough to be part of no other word.
_PASSWORD = re.compile(
    r"pass(?:w|phrase|code|key|ord)|ps+wo?r?d|pwrd|secret(?!ar|ion|ed)|credential|credencia"
    r"|(?:api|access|private|auth|app|license|account|session)(?:key|token)|seedphrase"
    r"|(?:recovery|backup|access|auth|authorization|verification|unlock)(?:code|phrase)"
    r"|kennwort|contrasen|motdepasse|palavrapasse|wachtwoord|losenord|salasana"
    r"|adgangskode|jelszo|lozinka|matkhau|katasandi|katalaluan|парол|секрет|συνθηματικ"
    r"|密码|密碼|口令|密钥|秘钥|令牌|パスワ|暗証|비밀번호|암호|סיסמ|كلمةالمرور|كلمةالسر|رمزعبور|पासवर्ड|รหัสผ่าน"
)
_PASSWORD_WORDS = frozenset(
    "senha senhas segredo mdp haslo hasło heslo geslo sifre parol sandi geheimnis psw pword "  # noqa: SIM905
    "pwd pwds totp".split()
)
_SECRET_ENDINGS = frozenset(
    "pw pass auth oauth authorization bearer cookie cookies cred creds pat key token otp psk "  # noqa: SIM905
    "mnemonic jwt clave chave cle schlussel ключ токен".split()
)
# Ordinary words when they stand alone: "pat" is a pattern, "clave" a dictionary's key.
_ORDINARY_ALONE = frozenset({"key", "pat", "clave", "chave", "cle", "schlussel", "ключ"})
_POSSIBLE_ENDINGS = frozenset({"salt", "parola", "sid", "signature", "keys", "tokens", "sk"})
_ABOUT_A_SECRET = frozenset(
    "file path dir url uri name names col cols column columns field length len label prompt "  # noqa: SIM905
    "type count strength env id ids policy date at required changed reset expiry".split()
)
# What comes before "key" or "token" in names from data handling and text processing.
_ORDINARY_QUALIFIERS = frozenset(
    "sort sorting primary foreign join merge group partition index row col column dict cache "  # noqa: SIM905
    "left right label target feature input output image text data id time date metric lookup "
    "pad padding unk unknown oov bos eos sos cls sep mask start end stop special next last "
    "first second prev current max min num n per by is use forward backward low high band "
    "palavra palabra mot".split()
)
_LONGEST_NAME = 100


@lru_cache(maxsize=8192)
def secrecy(name: str) -> Secrecy:
    """Rate a name.

    >>> [secrecy(name).name for name in ("DB_PASSWORD", "contraseña", "sort_key", "token_count")]
    ['CERTAIN', 'CERTAIN', 'POSSIBLE', 'NONE']
    """
    words = [w for w in split_words(strip_accents(name[-_LONGEST_NAME:])) if not w.isdigit()]
    if not words:
        return Secrecy.NONE
    *_, before, last = "", *words
    if (before, last) == ("key", "id"):  # half of an AWS login
        return Secrecy.CERTAIN if "access" in words else Secrecy.POSSIBLE
    if last in _ABOUT_A_SECRET:
        return Secrecy.NONE
    if _PASSWORD.search("".join(words)) or last == "appid" or _PASSWORD_WORDS.intersection(words):
        return Secrecy.CERTAIN
    if last in _SECRET_ENDINGS:
        is_ordinary = before in _ORDINARY_QUALIFIERS or (
            not before and last in _ORDINARY_ALONE and not name.isupper()
        )
        return Secrecy.POSSIBLE if is_ordinary else Secrecy.CERTAIN
    if "pin" in (last, before * (last in ("code", "number"))) or last.endswith(
        ("pwd", "dbpass", "userpass", "adminpass", "rootpass")
    ):
        return Secrecy.CERTAIN
    is_possible = last in _POSSIBLE_ENDINGS or not {"key", "token", "pass", "pw"}.isdisjoint(words)
    return Secrecy.POSSIBLE if is_possible else Secrecy.NONE
