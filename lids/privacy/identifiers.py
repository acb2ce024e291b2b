"""Recognise numbers that belong to one person by their check digits and shapes."""

import re

# The networks' prefixes and lengths. One number in ten passes the Luhn check by chance.
_CARD = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|35|6\d)\d{14}(?:\d{3})?|3[47]\d{13}|3[0689]\d{12}"
)
_IBAN = re.compile(r"[A-Z]{2}\d{2}[A-Z\d]{11,30}")
_CPF = re.compile(r"\d{3}\.\d{3}\.\d{3}-\d{2}")
_CHINESE_ID = re.compile(r"[1-8]\d{5}(?:19|20)\d{9}[\dX]")
_SPANISH_ID = re.compile(r"([XYZ\d]\d{7})-?([A-Z])")
_SPANISH_LETTERS = "TRWAGMYFPDXBNJZSQVHLCKE"
SOCIAL_SECURITY_NUMBER = re.compile(r"(?<![\w-])\d{3}-\d{2}-\d{4}(?![\w-])")
PHONE = re.compile(
    r"(?<![\w.+-])(?:\+\d{1,3}(?:[ ()-]{0,2}\d){8,12}"
    r"|(?:1[ -]?)?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}(?: ?x\d{1,5})?"
    r"|0\d{1,3}[ -]\d{3,4}[ -]\d{4}|0\d(?: \d\d){4})(?![\w-]|\.\d)"
)
_OTHER_NATIONAL_IDS = re.compile(
    r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]"  # United Kingdom
    r"|[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]"  # Italy
    r"|[A-Z]{3}[PCHFAT][A-Z]\d{4}[A-Z]"  # India's PAN
    r"|[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"  # Mexico
    r"|\d\d[01]\d[0-3]\d[-+A]\d{3}(?:\d{4}|[\dA-Y])"  # Korea and Sweden
)


def is_card_number(text: str) -> bool:
    """
    >>> is_card_number("4111 1111 1111 1111"), is_card_number("4111111111111112")
    (True, False)
    """
    digits = text.replace(" ", "").replace("-", "")
    if not _CARD.fullmatch(digits):
        return False
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def is_iban(text: str) -> bool:
    code = text.replace(" ", "").upper()
    if not (code.isascii() and _IBAN.fullmatch(code)):
        return False
    return int("".join(str(int(sign, 36)) for sign in code[4:] + code[:4])) % 97 == 1


def is_national_id(text: str) -> bool:
    if not text.isascii():
        return False
    if _CHINESE_ID.fullmatch(text):  # ISO 7064, mod 11-2
        digits = [10 if sign == "X" else int(sign) for sign in reversed(text)]
        return sum(digit << place for place, digit in enumerate(digits)) % 11 == 1
    if spanish := _SPANISH_ID.fullmatch(text):
        number = int(spanish[1].translate(str.maketrans("XYZ", "012")))
        return _SPANISH_LETTERS[number % 23] == spanish[2]
    return any(each.fullmatch(text) for each in (SOCIAL_SECURITY_NUMBER, _CPF, _OTHER_NATIONAL_IDS))
