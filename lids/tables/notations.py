"""Signs as ledgers write them, and the flags or magnitudes that stand behind a number."""

import pyarrow as pa
import pyarrow.compute as pc

from .format import ABBREVIATED, CREDITS, FLAGGED, LEDGER

CURRENCY = (
    r"(?:(?:US|AU?|CA?|HK|MX|NZ|R|S)?\$|[€£¥₹₩₽₺₪฿₫₴₦₱]|zł|Kč"
    r"|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|kr)\b)"
)
# A footnote's mark, or the letters of SDMX's observation flags, such as p for provisional.
FLAG = r"( ?[*#†‡]{1,3}| ?[(\[][a-zA-Z0-9]{1,2}[)\]]| [bcdefnprsuz]{1,3}| [EPR]| ?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)$"
MAGNITUDES = {"[kK]": 3, "M": 6, "B|bn": 9}
_SPACE = r"[ \x{a0}]*"
_SIGNS = [
    (rf"^({CURRENCY}?){_SPACE}\({_SPACE}([^-+()]+?){_SPACE}\){_SPACE}({CURRENCY}|%)?$", r"-\1\2\3"),
    (rf"^([^-+]*[0-9][^-+]*?){_SPACE}([-+]){_SPACE}({CURRENCY})?$", r"\2\1\3"),
    (rf"^({CURRENCY}){_SPACE}-$", r"\10"),  # a spreadsheet's accounting format writes zero so
    (rf"^({CURRENCY}){_SPACE}([-+])", r"\2\1"),
    (rf"^(?:\+|(-)){_SPACE}({CURRENCY}?){_SPACE}", r"\1\2"),
]


def without_notation(texts: pa.Array, notation: str | None) -> pa.Array:
    """Rewrite `(5.00)`, `5.00-` and `5.00 DR` as `-5.00`, or `300 p` as `300`."""
    if notation == FLAGGED:
        return pc.replace_substring_regex(texts, FLAG, "", max_replacements=1)
    if notation == ABBREVIATED:
        for letters, power in MAGNITUDES.items():
            texts = pc.replace_substring_regex(texts, rf"([0-9]) ?(?:{letters})$", rf"\1e+{power}")
    if notation not in (LEDGER, CREDITS):
        return texts
    texts = pc.replace_substring_regex(texts, "[−–]", "-")
    negative = "cr" if notation == CREDITS else "dr"
    words = [(rf"(?i)^([^-+]+?) ?{negative}\.?$", r"-\1"), (r"(?i)^(.+?) ?[cd]r\.?$", r"\1")]
    for pattern, replacement in (*words, *_SIGNS):
        texts = pc.replace_substring_regex(texts, pattern, replacement, max_replacements=1)
    return texts
