"""One small database, as CSV files and as SQL."""

import random

SCHEMA = {
    "customers": "id integer, name varchar(40), city varchar(20), joined date",
    "products": "id integer, title varchar(40), price numeric(8, 2), weight double precision",
    "orders": "id integer, customer_id integer, product_id integer, quantity integer, "
    "total numeric(9, 2), placed date, status char(8)",
}


def _rows():
    draw = random.Random(0)
    cities = ["Zürich", "Oslo", "Lima", "Kyōto", None]

    def day():
        return f"202{draw.randrange(3)}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"

    prices = {500 + n: draw.randrange(150, 9000) for n in range(25)}
    orders = []
    for n in range(300):
        product, quantity = draw.choice([*prices]), draw.randint(1, 9)
        total, status = f"{prices[product] * quantity / 100:.2f}", draw.choice(["open", "paid"])
        orders.append((9000 + n, 100 + draw.randrange(60), product, quantity, total, day(), status))
    return {
        "customers": [(100 + n, f"Shop {n * 7}", draw.choice(cities), day()) for n in range(60)],
        "products": [
            (n, f"Item {n}", f"{cents / 100:.2f}", None if n % 6 == 0 else cents / 16)
            for n, cents in prices.items()
        ],
        "orders": orders,
    }


def _csv(table, rows):
    header = [column.split()[0] for column in SCHEMA[table].replace(", 2", "").split(", ")]
    lines = (",".join("" if cell is None else str(cell) for cell in row) for row in (header, *rows))
    return "\n".join(lines) + "\n"


def _insert(table, rows):
    values = ", ".join(repr(row).replace("None", "null") for row in rows)
    return f"create table {table} ({SCHEMA[table]}); insert into {table} values {values};"


FILES = {f"{table}.csv": _csv(table, rows) for table, rows in _rows().items()}
SQL = "\n".join(_insert(table, rows) for table, rows in _rows().items())
