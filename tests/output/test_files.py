import errno
import os

import pytest

from ppl.output.files import whole_file


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    return tmp_path / "out.csv"


def test_file_changes_only_at_the_end_and_keeps_its_mode(old):
    old.chmod(0o640)
    with whole_file(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_text() == "old"
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("new", 0o640)
    assert os.listdir(old.parent) == ["out.csv"]


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "full")])
def test_failure_leaves_the_old_file_and_nothing_else(old, failure):
    with pytest.raises(type(failure)), whole_file(old) as file:
        file.write(b"half")
        raise failure
    assert (old.read_text(), os.listdir(old.parent)) == ("old", ["out.csv"])


def test_link_is_followed_and_kept(old):
    link = old.with_name("link.csv")
    link.symlink_to(old)
    with whole_file(link) as file:
        file.write(b"new")
    assert link.is_symlink() and old.read_text() == "new"


def test_error_names_the_path_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing/out\.csv"):
        whole_file(tmp_path / "missing/out.csv").__enter__()
