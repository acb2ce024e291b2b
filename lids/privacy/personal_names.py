"""Tell from a column's name what personal data it may hold. Its cells must then bear that out."""

import re
from functools import lru_cache

from ..tables.words import split_words, strip_accents
from .kinds import Kind

# Matched against the name's words, in lower case, without accents, and joined by spaces.
_NAMES = {
    Kind.NATIONAL_ID: (
        r"\b(?:ssns?|social ?(?:security|insurance)|national ?(?:id|insurance|number)|nino|passport"
        r"|(?:tax(?:payer)?|citizen|voter) ?(?:id|number|no)|itin|drivers? (?:s )?licen[cs]e|aadh?aa?r"
        r"|cpf|dni|nie|nif|curp|cedula|bsn|pesel|personnummer|codice fiscale|nhs|mrn|pasaporte"
        r"|medical record|(?:id|identity) card|steuer ?id|sozialvers\w+|securite sociale)\b"
        r"|身份证|주민|паспорт|снилс"
    ),
    Kind.ACCOUNT_NUMBER: (
        r"\b(?:(?:card|cc|acct) ?(?:number|num|no|nr)|(?:credit|debit) ?card|iban|ccn|bank ?account"
        r"|account ?(?:number|num|no)|tarjeta|cartao|kreditkarte\w*|kontonummer|carte bancaire)\b"
        r"|卡号|카드번호|계좌"
    ),
    Kind.BIRTH_DATE: (
        r"birth|\b(?:dob|d o b|born|bday|bdate|nacimiento|nascimento|nascita|naissance|urodzenia"
        r"|dogum|lahir)\b|geburts|geboorte|рожден|出生|生日|生年月日|생년월일"
    ),
    Kind.EMAIL: r"\b(?:e ?mails?|mail|correo|courriel)\b|邮箱|メール|이메일|почта",
    Kind.PHONE: (
        r"phone|telefo|\b(?:tel|mobile?|mob|cell|celular|movil|fax|handy|msisdn|whats ?app|contact)\b"
        r"|телефон|电话|手机|電話|전화"
    ),
    Kind.ADDRESS: (
        r"\b(?:\w*ad+res+e?s?|addr|street|strasse|anschrift|direccion|domicilio|endereco|indirizzo"
        r"|alamat)\b|адрес|地址|住所|주소"
    ),
    Kind.USER_NAME: (
        r"\b(?:(?:user|screen|nick|login) ?names?|uname|benutzername)$"
        r"|^(?:user|login|handle|author|usuario|benutzer|utilisateur|created by|логин|用户名)$"
    ),
    Kind.NAME: (
        r"\b(?:(?:first|last|middle|given|family|maiden|sur|fore|[fl]|father s|mother s) ?names?"
        r"|vorname|nachname|apellidos?|sobrenome|cognome|prenom|achternaam|nazwisko|фамилия|фио)\b"
        r"|姓名|氏名|성명"
    ),
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _NAMES.items()}
_CARD_CODE = re.compile(r"\b(?:cvv|cvc|security code|(?:security|secret) answer)\b")
_BARE_NAME = re.compile(r"(?:full ?|display )?(?:names?|nombre|nome?|naam|имя|名前|이름)$")
_PEOPLE = re.compile(
    r"\b(?:customer|client|employee|patient|student|passenger|person|contact|manager|owner|member"
    r"|player|author|holder|driver|doctor|teacher|applicant|guest|recipient|sender|agent|user)"
    r"s? ?(?:full ?)?name$"
)


@lru_cache(maxsize=8192)
def suggested_kinds(name: str) -> frozenset[Kind]:
    """
    >>> sorted(suggested_kinds("FechaDeNacimiento"))
    [<Kind.BIRTH_DATE: 'birth date'>]
    """
    words = _words(name)
    kinds = {kind for kind, pattern in _PATTERNS.items() if pattern.search(words)}
    return frozenset(kinds | ({Kind.PASSWORD} if _CARD_CODE.search(words) else set()))


def may_name_people(name: str) -> bool:
    """Recognise "name" and "customer_name", which may as well be a product's or a firm's."""
    words = _words(name)
    return bool(_BARE_NAME.match(words) or _PEOPLE.search(words))


def _words(name: str) -> str:
    return " ".join(word for word in split_words(strip_accents(name)) if not word.isdigit())
