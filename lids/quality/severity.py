"""How sure a check is."""

from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"  # near certain
    WARNING = "warning"  # likely
    NOTE = "note"  # worth knowing, and may well be right


ERROR, WARNING, NOTE = Severity
