"""Give each command input past a stated limit, under a cap on memory and time.

python benchmarks/limits.py
"""

import bz2
import io
import resource
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import openpyxl
from timing import fresh_home, lids

MEMORY_BYTES, SECONDS = 2 << 30, 60


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def sparse_sheet():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(content)
    return content.getvalue()


def files():
    nested = zipped("t.csv", "a\n1\n")
    for _ in range(8):
        nested = zipped("inner.zip", nested)
    return {
        "columns.csv": (",".join(f"c{n}" for n in range(100_001)) + "\n" + "1," * 100_000).encode(),
        "line.csv": b"a,b\n1," + b"x" * (70 << 20),
        "quote.csv": b'a,b\n1,"' + b"x\n" * (35 << 20),
        "bomb.csv.bz2": bz2.compress(b"a,b\n") + bz2.compress(b"1,2\n" * (1 << 20)) * 1000,
        "deep.jsonl": b'{"a":' + b"[" * 200_000 + b"]" * 200_000 + b"}\n",
        "keys.jsonl": "".join(f'{{"k{n}":1}}\n' for n in range(200_000)).encode(),
        "deep.json": b"[" * 200_000 + b"]" * 200_000,
        "huge.json.bz2": bz2.compress(b"[") + bz2.compress(b'{"a":1},\n' * (1 << 20)) * 40,
        "sheet.xlsx": sparse_sheet(),
        "nested.zip": nested,
        "deep.py": b"x = " + b"(" * 100_000 + b")" * 100_000,
        "sum.py": b"x = 1" + b"+1" * 500_000,
        "deep.ipynb": b'{"cells":' + b"[" * 200_000,
        "deep.rq": b"ASK " + b"{" * 100_000 + b"}" * 100_000,
        "long.rq": b"ASK { FILTER(1" + b"+1" * 100_000 + b") }",
        "blank.ttl": b"<urn:a> <urn:b> " + b"[ <urn:b> " * 500_000,
        "terms.nq": b"<urn:a> <urn:b> "
        + b"<<( <urn:a> <urn:b> " * 200_000
        + b"1"
        + b" )>>" * 200_000,
        "terms.trig": b"<urn:a> <urn:b> "
        + b"<<( <urn:a> <urn:b> " * 200_000
        + b"1"
        + b" )>>" * 200_000
        + b".",
    }


def commands(path):
    if path.suffix == ".rq":
        return [("query", "small", path)]
    if path.suffix in (".ttl", ".nq", ".trig"):
        return [("import", path)]
    is_table = path.suffix not in (".py", ".ipynb")
    return [("ingest", path), *([("profile", path)] * is_table)]


def run_capped(arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))

    started = time.perf_counter()
    try:
        done = subprocess.run(
            lids(*arguments), capture_output=True, text=True, timeout=SECONDS, preexec_fn=cap
        )
    except subprocess.TimeoutExpired:
        return False, f"still running after {SECONDS} s"
    message = (done.stderr.strip() or done.stdout.strip() or "(nothing)").splitlines()[-1]
    is_sound = done.returncode in (0, 1, 3) and "Traceback" not in done.stderr
    seconds = time.perf_counter() - started
    return (
        is_sound,
        f"{seconds:.1f} s, status {done.returncode}: {message.rpartition('/')[2][:110]}",
    )


def main():
    failures = 0
    with tempfile.TemporaryDirectory() as scratch, fresh_home():
        (small := Path(scratch, "small.csv")).write_text("a\n1\n")
        subprocess.run(lids("ingest", small), check=True, capture_output=True)
        for name, content in files().items():
            (path := Path(scratch, name)).write_bytes(content)
            for arguments in commands(path):
                is_sound, outcome = run_capped(arguments)
                failures += not is_sound
                print(
                    f"{'ok  ' if is_sound else 'FAIL'} {arguments[0]} {name}: {outcome}", flush=True
                )
    raise SystemExit(bool(failures))


if __name__ == "__main__":
    main()
