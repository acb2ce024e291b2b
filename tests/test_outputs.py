import os
import shutil
from pathlib import Path

import pytest

from lids import LidsError
from lids.outputs import is_marked, writing


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def made(path, mode):
    path.parent.mkdir(exist_ok=True)
    path.write_text("a,b\n1,2\n")
    path.chmod(mode)
    return path


def written(path, *sources):
    with writing(path, sources) as draft:
        draft.write_text("a\n1\n")
    return path.stat().st_mode & 0o777


@pytest.mark.parametrize(
    ("sources", "replaced", "expected"),
    [
        ([], None, 0o644),
        ([0o666], None, 0o644),
        ([0o400], None, 0o600),
        ([0o644, 0o640], None, 0o640),
        ([0o604], None, 0o600),
        ([0o644], 0o600, 0o600),
        ([0o600], 0o644, 0o600),
    ],
)
def test_an_output_is_as_private_as_its_sources_and_what_it_replaces(
    tmp_path, sources, replaced, expected
):
    if replaced:
        made(tmp_path / "out.csv", replaced)
    paths = [made(tmp_path / f"{at}.csv", mode) for at, mode in enumerate(sources)]
    assert written(tmp_path / "out.csv", *paths) == expected


def test_a_closed_folder_guards_its_files(tmp_path):
    source = made(tmp_path / "closed/in.csv", 0o644)
    source.parent.chmod(0o700)
    (tmp_path / "link.csv").symlink_to(source)
    assert written(tmp_path / "out.csv", tmp_path / "link.csv") == 0o600
    assert written(tmp_path / "closed/out.csv", source) == 0o644


def test_a_table_in_an_archive_is_as_private_as_the_archive(tmp_path):
    assert written(tmp_path / "out.csv", made(tmp_path / "a.zip", 0o640) / "in/t.csv") == 0o640


def test_a_table_in_pieces_is_as_private_as_each_piece(tmp_path):
    piece = made(tmp_path / "t.parquet/part-0.parquet", 0o600)
    assert written(tmp_path / "out.csv", piece.parent) == 0o600


def test_a_source_that_has_gone_counts_as_private(tmp_path):
    assert written(tmp_path / "out.csv", tmp_path / "gone.csv") == 0o600


def test_another_group_is_not_let_in(tmp_path):
    source = made(tmp_path / "in.csv", 0o640)
    try:
        os.chown(source, -1, source.stat().st_gid + 1)
    except OSError:
        pytest.skip("needs a second group")
    assert written(tmp_path / "out.csv", source) == 0o600


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = made(tmp_path / "out.csv", 0o644)
    with pytest.raises(LidsError, match=r"Cannot write .*out\.csv"), writing(path, []) as draft:
        (draft / "below").write_text("")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "a,b\n1,2\n")


def test_the_mark_follows_a_copied_folder_and_lapses_with_an_edit(tmp_path):
    (tmp_path / "old").mkdir()
    written(tmp_path / "old/out.csv")
    copy = Path(shutil.copytree(tmp_path / "old", tmp_path / "new")) / "out.csv"
    assert is_marked(copy)
    copy.write_text("a\n2\n")
    assert not is_marked(copy)
