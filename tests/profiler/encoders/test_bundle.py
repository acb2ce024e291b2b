import json
import shutil
import subprocess
import sys

import pytest

from lids.errors import LidsError
from lids.models import SHIPPED
from lids.profiler.encoders import load_encoders
from lids.profiler.encoders.versions import hash_files, read_version, write_version


@pytest.mark.parametrize(("model", "megabytes"), [("words", 20), ("entities", 4), ("colr", 3)])
def test_a_shipped_model_matches_its_version_and_budget(model, megabytes):
    folder = SHIPPED / model
    assert read_version(folder) == hash_files(folder)
    assert sum(path.stat().st_size for path in folder.rglob("*")) < megabytes * 1e6
    assert "## Held-out scores" in (folder / "CARD.md").read_text("utf-8")


def test_the_shipped_pipeline_holds_no_cell():
    strings = json.loads((SHIPPED / "entities/pipeline/vocab/strings.json").read_text("utf-8"))
    assert len(strings) < 500  # spaCy's own emoticons and labels
    assert "Smith" not in strings


def test_the_shipped_models_load_neither_spacy_nor_torch():
    script = """
import sys
from lids.profiler.encoders import load_encoders
encoders = load_encoders()
encoders.embed_column("int", [1.0, 2.0])
assert encoders.classify_text("city", ["Osaka", "Madrid"]) == ("named_entity", "place")
assert not {"spacy", "thinc", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=SHIPPED.parents[1])


def test_a_folder_overrides_only_the_models_that_it_has(tmp_path):
    folder = shutil.copytree(SHIPPED / "colr", tmp_path / "colr")
    (folder / "int.npz").write_bytes(b"cut short")
    write_version(folder)
    encoders, shipped = load_encoders(str(tmp_path)), load_encoders()
    assert {m for m in shipped.versions if encoders.versions[m] != shipped.versions[m]} == {"colr"}
    assert encoders.embed_label("age") @ shipped.embed_label("age") == pytest.approx(1)
    with pytest.raises(LidsError, match=r"colr model .* is damaged"):
        encoders.embed_column("int", [1.0])


@pytest.mark.parametrize("file", ["tokenizer", "ner/model", "ner/moves"])
@pytest.mark.parametrize("content", [b"", b"cut short", b"\x80"])
def test_a_damaged_pipeline_is_reported(tmp_path, file, content):
    folder = shutil.copytree(SHIPPED / "entities", tmp_path / "entities")
    (folder / "pipeline" / file).write_bytes(content)
    with pytest.raises(LidsError, match=r"entities model .* is damaged"):
        load_encoders(str(tmp_path)).classify_text("city", ["Osaka", "Madrid"])


def test_another_pipeline_without_spacy_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(LidsError, match=r"needs spaCy.*\[spacy\]"):
        load_encoders(spacy_pipeline="en_core_web_sm")


def test_bad_settings_are_refused(tmp_path):
    with pytest.raises(LidsError, match="holds no models"):
        load_encoders(str(tmp_path))
    for pipeline in ("no_such_pipeline", "json", str(tmp_path), ""):
        with pytest.raises(LidsError, match="neither an installed spaCy pipeline"):
            load_encoders(spacy_pipeline=pipeline)
