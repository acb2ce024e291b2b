"""The driver's memory while it lists a zipped Meta Kaggle Code, and hands its notebooks out.

python benchmarks/listing.py [COUNT]...

With `parts`, the driver does all of its own work, and the workers' task is replaced by one that
reads nothing. `graph` is only the scan of an ingest into a graph.
"""

import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path


def make_dump(folder, count):
    """Every notebook has two versions, which lie far apart."""
    half = count // 2
    with zipfile.ZipFile(folder / "meta-kaggle-code.zip", "w") as archive:
        for version in range(1, count + 1):
            padded = f"{version:010}"
            archive.writestr(f"{padded[:4]}/{padded[4:7]}/{version}.py", "import pandas\n")
    versions = (f"{n},{n % half + 1},Notebook {n}\n" for n in range(1, count + 1))
    (folder / "KernelVersions.csv").write_text("Id,ScriptId,Title\n" + "".join(versions))
    kernels = (f"{n},notebook-{n},{n % 9}\n" for n in range(1, half + 1))
    (folder / "Kernels.csv").write_text("Id,CurrentUrlSlug,TotalVotes\n" + "".join(kernels))


def drive(mode, folder):
    import lids
    from lids.ingest import parts
    from lids.ingest.part_files import PartSummary
    from lids.ingest.scan import ScanCache, Source, scan

    if mode == "graph":
        notebooks = len(scan({folder: Source("dump", folder)}, ScanCache(), []))
    else:
        parts.write_part = lambda entries, _: PartSummary(notebooks=len(entries))
        with tempfile.TemporaryDirectory() as out:
            notebooks = lids.write_parts(folder, to=out, jobs=0, progress=False).notebooks
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"  {mode}: {notebooks:,} handed out, {peak:.2f} GB, {time.process_time():.0f} CPU s")


def main(*counts):
    for count in map(int, counts or (100_000, 1_000_000)):
        print(f"{count:,} files", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            # In processes of their own, since a child inherits the peak of its parent's memory.
            for step in (["make", folder, str(count)], ["parts", folder], ["graph", folder]):
                subprocess.run([sys.executable, __file__, *step], check=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["make", folder, count]:
            make_dump(Path(folder), int(count))
        case ["parts" | "graph" as mode, folder]:
            drive(mode, Path(folder))
        case counts:
            main(*counts)
