"""The kinds of secret and personal columns."""

from enum import StrEnum

SECRET, PERSONAL, NEITHER = LABELS = ("secret", "personal", "none")


class Kind(StrEnum):
    PASSWORD = "password"
    TOKEN = "key or token"
    NAME = "name"
    USER_NAME = "user name"
    EMAIL = "email address"
    PHONE = "phone number"
    ADDRESS = "street address"
    BIRTH_DATE = "birth date"
    NATIONAL_ID = "national id"
    ACCOUNT_NUMBER = "card or account number"
    IP_ADDRESS = "IP address"
    DEVICE_ADDRESS = "device address"

    @property
    def label(self) -> str:
        return SECRET if self in (Kind.PASSWORD, Kind.TOKEN) else PERSONAL
