"""Commands start without pandas, and give what the calls give."""

import io
import json
import subprocess
import sys

import pandas as pd

import lids
from tests.support import quads, run_lids

PLAIN = "id,name,born,size\n" + "".join(f"{n},Ann Lee,2001-02-0{n},{n}.5\n" for n in range(1, 9))


def test_a_text_file_is_described_without_pandas(lake):
    path = lake({"t.csv": PLAIN + "9,Bo,,\n"}) / "t.csv"
    for name in ("ingest", "profile"):
        command = [sys.executable, "-X", "importtime", "-m", "lids", name, path, "--sep", ","]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert " pyarrow.lib" in done.stderr
        assert " pandas.core" not in done.stderr


def test_files_that_need_pandas_after_all_are_described_alike(lake):
    times = pd.to_datetime(["2024-01-05 10:30:00.123456789", "2024-01-06 00:00:00.000000001"])
    pd.DataFrame({"at": times, "all": [times.to_numpy()] * 2}).to_parquet(
        nanoseconds := io.BytesIO()
    )
    written = "day,n\n5 Jan 2024,1\n17 Feb 2024,\n"
    folder = lake({"a.csv": PLAIN, "b.csv": written, "c.parquet": nanoseconds.getvalue()})
    assert run_lids("ingest", folder, "--jobs", "0").returncode == 0
    (called := lids.KnowledgeGraph("called")).ingest(folder, jobs=0)
    assert quads(lids.KnowledgeGraph("lake")) == quads(called)
    printed = json.loads(run_lids("profile", folder / "b.csv", "--format", "json").stdout)
    assert [row["max"] for row in printed] == ["2024-02-17", 1]
