import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from lids.models import NAMES, SHIPPED

ROOT = Path(__file__).resolve().parents[1]
MOST_MODEL_BYTES = 40_000_000


def test_importing_loads_no_heavy_library():
    code = "import sys, lids, lids.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"torch", "spacy", "pyspark", "sklearn", "pandas", "numpy", "pyoxigraph"}
    assert heavy.isdisjoint(loaded.stdout.split())


def test_the_wheel_holds_every_file_of_the_package_and_its_notices(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "lids", source / "lids", ignore=shutil.ignore_patterns("__pycache__"))
    files = {p.relative_to(source).as_posix() for p in source.rglob("[!.]*") if p.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, capture_output=True, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert files <= set(wheel.namelist())
        assert any(name.endswith("licenses/lids/models/NOTICE.md") for name in wheel.namelist())
        models = [each for each in wheel.infolist() if each.filename.startswith("lids/models/")]
    assert sum(each.file_size for each in models) < MOST_MODEL_BYTES


def test_every_model_has_a_card():
    folders = {path.name for path in SHIPPED.glob("[!_]*") if path.is_dir()}
    assert folders == set(NAMES) == {card.parent.name for card in SHIPPED.glob("*/CARD.md")}
