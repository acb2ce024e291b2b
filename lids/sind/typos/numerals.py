"""Tell which words of a name are numbers, as in Apollo 11 and Henry VIII."""

_ROMAN = {
    "x" * tens + units: str(10 * tens + number)
    for tens in range(4)
    for number, units in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
    if tens or number
}


def as_number(word: str) -> str | None:
    """Return the digits of a word in lower case that is a number, Roman ones up to 39 included."""
    return word.lstrip("0") or "0" if word[0].isdigit() else _ROMAN.get(word)
