import pandas as pd
import pytest

import lids

DAYS = [f"2024-03-{day:02} 00:30:00" for day in range(1, 29)] * 2


@pytest.mark.parametrize("form", ["one offset", "two offsets", "frame", "parquet"])
def test_times_are_those_of_the_local_clock(form, tmp_path):
    offsets = ["+09:00", "+10:00" if form == "two offsets" else "+09:00"] * 28
    table = pd.DataFrame({"seen": list(map(str.__add__, DAYS, offsets)), "amount": range(56)})
    if form in ("frame", "parquet"):
        table["seen"] = pd.to_datetime(DAYS).tz_localize("Asia/Tokyo")
    path = tmp_path / ("t.parquet" if form == "parquet" else "t.csv")
    (table.to_parquet if form == "parquet" else table.to_csv)(path, index=False)
    tour = lids.explore_table(table if form == "frame" else path, focus="amount", steps=1)
    _, page, _, data = tour.save(tmp_path / "out")
    assert pd.read_parquet(data)["seen"].astype(str).tolist() == DAYS
    assert "Times are local" in page.read_text("utf-8")
