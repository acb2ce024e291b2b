"""Tell from a column's name what personal data it may hold. Its cells must then bear that out."""

import re
from functools import lru_cache

from ..tables.words import split_words, strip_accents
from .kinds import Kind

# Matched against the name's words, in lower case, without accents, and joined by spaces.
_NAMES = {
    Kind.NATIONAL_ID: (
        r"\b(?:ssns?|sin|social ?(?:security|insurance)|national ?(?:id|insurance|number)|nino"
        r"|passport|(?:tax(?:payer)?|citizen|voter) ?(?:id|number|no)|itin"
        r"|drivers? (?:s )?licen[cs]e|aadh?aa?r"
        r"|cpf|dni|nie|nif|curp|cedula|bsn|pesel|personnummer|codice fiscale"
        r"|nhs|mrn|pasaporte|medical record|(?:id|identity) card|steuer ?id|sozialvers\w+"
        r"|securite sociale)\b|身份证|주민|паспорт|снилс"
    ),
    Kind.ACCOUNT_NUMBER: (
        r"\b(?:(?:card|cc|acct) ?(?:number|num|no|nr)|(?:credit|debit) ?card|iban|ccn|bank ?account"
        r"|account ?(?:number|num|no)|tarjeta|cartao|kreditkarte\w*|kontonummer|carte bancaire)\b"
        r"|卡号|카드번호|계좌"
    ),
    Kind.BIRTH_DATE: (
        r"birth(?!s)|\b(?:dob|d o b|born|bday|bdate|nacimiento|nascimento|nascita|naissance"
        r"|urodzenia|dogum|lahir)\b|geburts|geboorte|рожден|出生|生日|生年月日|생년월일"
    ),
    Kind.EMAIL: r"\b(?:e ?mails?|mail|correo|courriel)\b|邮箱|メール|이메일|почта",
    Kind.PHONE: (
        r"phone|telefo|\b(?:tel|mobile?|mob|cell|celular|movil|fax|handy|msisdn|whats ?app)\b"
        r"|\bcontact\b|телефон|电话|手机|電話|전화"
    ),
    Kind.IP_ADDRESS: r"^ip$|\bip ?addr|\b(?:client|user|remote|customer|visitor|login) ip\b",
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
_MEASURE = re.compile(r"\b(?:count|total|sum|amount|balance|limit|price|sales|rate|users)\b")
_LONGEST_NAME = 8  # words; a longer name is a survey's question, which mentions many things
_PERSON = (
    r"\b(?:customer|client|employee|patient|student|passenger|person|contact|manager|owner|member"
    r"|player|author|holder|driver|doctor|teacher|applicant|guest|recipient|sender|full)s?"
)
_PERSONS_NAME = re.compile(rf"{_PERSON} ?(?:full ?)?name$")
_ANY_NAME = re.compile(rf"{_PERSON}$|names?$|\b(?:nombre|nome?|naam|имя|이름|by)$|名前")
_THINGS = re.compile(
    r"\b(?:title|track|song|album|film|movie|game|product|item|brand|model|company|business|studio"
    r"|publisher|team|club|school|state|city|country|county|region|station|holiday|event|breed"
    r"|species|category|type|descrip\w+)s?(?: name)?$"
)


@lru_cache(maxsize=8192)
def suggested_kinds(name: str) -> frozenset[Kind]:
    """
    >>> sorted(suggested_kinds("FechaDeNacimiento"))
    [<Kind.BIRTH_DATE: 'birth date'>]
    """
    words = _words(name)
    if _MEASURE.search(words) or words.count(" ") >= _LONGEST_NAME:
        return frozenset()
    kinds = {kind for kind, pattern in _PATTERNS.items() if pattern.search(words)}
    if words.endswith(" id"):  # `address_id` refers to a row of another table
        kinds &= {Kind.NATIONAL_ID, Kind.EMAIL}
    return frozenset(kinds | ({Kind.PASSWORD} if _CARD_CODE.search(words) else set()))


def names_people(name: str) -> bool:
    """Recognise a name such as "customer_name", whose cells may still be firms or codes."""
    return _PERSONS_NAME.search(_words(name)) is not None


def may_name_people(name: str) -> bool:
    """Recognise also "name" and "customer", which may as well hold other things."""
    return _ANY_NAME.search(_words(name)) is not None


def names_things(name: str) -> bool:
    """Recognise a name such as "title", whose cells may sound like people and are none."""
    return _THINGS.search(_words(name)) is not None


def _words(name: str) -> str:
    return " ".join(word for word in split_words(strip_accents(name)) if not word.isdigit())
