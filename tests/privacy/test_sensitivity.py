import pandas as pd
import pytest

import lids
from lids.privacy.identifiers import is_card_number, is_iban, is_national_id

CARDS = [4111111111111111, 4242424242424242, 5555555555554444]
COLUMNS = [
    ("Passwort", ["sonnenschein", "marmelade", "geheim"], "password"),
    ("pin", [4821, 1934, 7765], "password"),
    ("api_key", ["FAKE-KEY-1", "FAKE-KEY-2", "FAKE-KEY-3"], "key or token"),
    ("a", [f"ghp_{letter * 30}" for letter in "abc"], "key or token"),
    ("b", ["ann@example.org", "unknown", "none given"], "email address"),
    ("c", CARDS, "card or account number"),
    ("d", ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", ""], "card or account number"),
    ("e", ["987-65-4320", "987-65-4324", "987-65-4329"], "national id"),
    ("f", ["+44 20 7946 0001", "(202) 555-0143", "202-555-0188"], "phone number"),
    ("g", ["12 Elm Street", "3 Long Acre Road", "Hauptstraße 5"], "street address"),
    ("h", ["203.0.113.9", "198.51.100.7", "2001:db8::1"], "IP address"),
    ("i", ["00:00:5E:00:53:01", "00:00:5e:00:53:af", "00-00-5E-00-53-10"], "device address"),
    ("j", ["Bearer fake1234", "Bearer fake5678", "Basic ZmFrZTpmYWtl"], "key or token"),
    ("k", ['{"pwd": "fake1"}', '{"pwd": "fake2"}', "user=a&password=fake3"], "key or token"),
    ("fecha_nacimiento", ["1951-04-12", "1964-07-30", "1989-12-01"], "birth date"),
    ("dob", [19510412, 19640730, 19891201], "birth date"),
    ("surname", ["Brook", "Hill", "Stone"], "name"),
    ("winner", ["Maria Garcia", "John Miller", "Anna Schmidt"], "name"),
    ("username", ["vkim", "asmith", "djones"], "user name"),
    ("şehir", ["Muğla", "Şile", "Muğla"], None),
    ("cup", ["1930 FIFA World Cup", "1934 FIFA World Cup", "2002 FIFA World Cup"], None),
    ("has_phone", ["yes", "no", "yes"], None),
    ("birth_year", [1951, 1964, 1989], None),
    ("birth_country", ["France", "Peru", "Japan"], None),
    ("order_key", ["ORD-000001", "ORD-000002", "ORD-000003"], None),
    ("token", ["the", "internationalisation", "of"], None),
    ("invoice_id", ["750-67-8428", "226-31-3081", "631-41-3108"], None),
    ("serial", [card + 1 for card in CARDS], None),
    ("address_id", [100000001, 100000002, 100000003], None),
    ("contact", ["cellular", "telephone", "unknown"], None),
    ("gateway", ["192.168.1.1", "10.0.0.1", "127.0.0.1"], None),
]


def test_columns_are_recognised_by_name_and_by_cells():
    found = lids.profile(pd.DataFrame({name: cells for name, cells, _ in COLUMNS}))
    kinds = [None if pd.isna(kind) else kind for kind in found["sensitive_kind"]]
    assert dict(zip(found["column"], kinds, strict=True)) == {n: kind for n, _, kind in COLUMNS}


def test_a_profile_shows_everything_beside_the_label():
    (row,) = lids.profile(pd.DataFrame({"card": CARDS * 5})).to_dict("records")
    assert (row["sensitivity"], row["max"], len(row["frequent"])) == ("personal", CARDS[-1], 3)


@pytest.mark.parametrize(
    ("test", "number"),
    [
        (is_card_number, "378282246310005"),
        (is_iban, "GB82WEST12345698765432"),
        (is_national_id, "11010519491231002X"),
        (is_national_id, "12345678Z"),
    ],
)
def test_a_check_digit_catches_a_changed_digit(test, number):
    changed = number[:7] + str((int(number[7], 36) + 1) % 10) + number[8:]
    assert test(number) and not test(changed)


def test_numbered_labels_are_no_passwords():
    frame = pd.DataFrame({"a": [f"Ticket#{n:04}" for n in range(4)]})
    frame["b"] = ["Summer#2019", "Winter#12", "Monkey#7", "Dragon#99"]
    assert lids.profile(frame)["sensitivity"].notna().tolist() == [False, True]
