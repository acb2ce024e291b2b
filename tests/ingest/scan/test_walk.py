import os

import lids
from lids.tables import location
from tests.support import zipped

TABLE = "a,b\n1,2\n"


def ingest(folder):
    report = lids.KnowledgeGraph("g").ingest(folder, jobs=0)
    return report.tables, {os.path.relpath(path, folder): why for path, why in report.failed}


def test_a_damaged_archive_or_member_costs_only_itself(lake):
    spoiled = bytearray(zipped({"first.csv": "a,b\n" + "1,2\n" * 50, "second.csv": TABLE}))
    spoiled[42] ^= 0xFF
    files = {"cut.zip": zipped({"t.csv": TABLE})[:40], "spoiled.zip": bytes(spoiled)}
    files["outer.zip"] = zipped({"inner.zip": "junk", "t.csv": TABLE})
    tables, failed = ingest(lake(files))
    assert (tables, list(failed)) == (
        2,
        ["cut.zip", "outer.zip/inner.zip", "spoiled.zip/first.csv"],
    )


def test_nesting_and_expansion_are_limited(lake, monkeypatch):
    nested = zipped({"t.csv": TABLE})
    for _ in range(5):
        nested = zipped({"n.zip": nested})
    monkeypatch.setattr(location, "FREELY_UNPACKED_BYTES", 1 << 20)
    folder = lake({"deep.zip": nested, "bomb.zip": zipped({"t.csv": "1\n" * 5_000_000})})
    tables, failed = ingest(folder)
    assert tables == 0
    assert sorted(failed.values()) == [
        "archives are nested more than 4 deep",
        "it unpacks to over 1,000 times its size",
    ]


def test_no_member_is_written_where_its_name_points(lake, tmp_path):
    import pandas as pd

    parquet = pd.DataFrame({"a": [1]}).to_parquet()
    folder = lake(
        {"t.zip": zipped({"../out.parquet": parquet, f"{tmp_path}/abs.parquet": parquet})}
    )
    assert ingest(folder) == (2, {})
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["lake", "t.zip"]


def test_links_are_followed_once(lake, tmp_path):
    folder = lake({"real/t.csv": TABLE, "../elsewhere/u.csv": TABLE, "../beside.csv": TABLE})
    (folder / "a-link").symlink_to(folder / "real")
    (folder / "real" / "loop").symlink_to(folder)
    (folder / "up").symlink_to(tmp_path)
    (folder / "out").symlink_to(tmp_path / "elsewhere")
    (folder / "self.csv").symlink_to(folder / "self.csv")
    os.mkfifo(folder / "pipe.csv")
    tables, failed = ingest(folder)
    assert (tables, list(failed)) == (2, ["pipe.csv", "self.csv"])
    assert str(folder / "real" / "t.csv") in set(lids.KnowledgeGraph("g").get_tables_info()["path"])


def test_hidden_and_borrowed_files_are_passed_over(lake):
    names = [
        ".ipynb_checkpoints/t.csv",
        "~$t.xlsx",
        "env/t.csv",
        "env/pyvenv.cfg",
        "t.csv",
        "notes.txt",
    ]
    assert ingest(lake(dict.fromkeys(names, TABLE) | {"notes.txt": "hello"})) == (1, {})


def test_a_name_that_is_not_unicode_is_ingested(lake):
    folder = lake({os.fsdecode(b"caf\xe9/caf\xe9.csv"): TABLE})
    assert ingest(folder) == (1, {})
    assert lids.KnowledgeGraph("g").ingest(folder, jobs=0).unchanged == 1


def test_text_tables_are_read_under_any_name_and_the_rest_is_named(lake):
    files = dict.fromkeys(["t.asc", "export.2024", "table"], TABLE)
    files |= {"LICENSE": "Free, for all\nto use\n", "weights.bin": bytes(range(256)), "t.h5": TABLE}
    files |= {"photos.zip": zipped({f"{n}.jpg": "" for n in range(4)})}
    for _ in range(2):  # the second time, nothing is read
        report = lids.KnowledgeGraph("g").ingest(lake(files), jobs=0)
        assert (report.tables, report.failed) == (3, [])
        reasons = {os.path.basename(path): why for path, why in report.passed_over}  # noqa: PTH119
        assert list(reasons) == ["LICENSE", "t.h5", "weights.bin", *(f"{n}.jpg" for n in range(4))]
        assert reasons["weights.bin"] == "it is binary, not text"
        assert repr(report).endswith("Passed over: LICENSE, t.h5, weights.bin and 4 more.")
