"""A routine's code is kept between processes, and used only if it is sound."""

import pytest

pytest.importorskip("llvmlite")

from ppl.backend.native import cache, jit

TARGET = jit.Target("x86_64-unknown-linux-gnu", "haswell", "+avx2")


@pytest.fixture
def compiled(monkeypatch, tmp_path):
    """The targets that were compiled for, with an empty folder to keep the code in."""
    targets, object_code = [], jit.object_code
    monkeypatch.setattr(cache, "FOLDER", tmp_path / "new" / "routines")
    monkeypatch.setattr(jit, "object_code", lambda *a: targets.append(a[1]) or object_code(*a))
    return targets


def test_a_routine_is_compiled_once_for_each_processor(compiled):
    other = jit.Target(TARGET.triple, "x86-64", "+sse2")
    first, second = ([cache.routine("tanh", target) for target in (TARGET, other)] for _ in "ab")
    assert first == second
    assert first[0].callees == ["expm1"]
    assert compiled == [TARGET, other]


@pytest.mark.parametrize("damage", [lambda x: b"", lambda x: x[:-9], lambda x: x[:-9] + b"\1" * 9])
def test_a_damaged_file_is_replaced(compiled, damage):
    sound = cache.routine("cut", TARGET)
    (path,) = cache.FOLDER.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cache.routine("cut", TARGET) == cache.routine("cut", TARGET) == sound
    assert len(compiled) == 2


def test_code_from_other_sources_is_not_used(compiled, monkeypatch):
    cache.routine("cut", TARGET)
    monkeypatch.setattr(cache, "SOURCE_DIGEST", "a later version")
    cache.routine("cut", TARGET)
    assert (len(compiled), len(list(cache.FOLDER.iterdir()))) == (2, 1)


def test_a_folder_that_cannot_be_made_only_costs_time(compiled):
    cache.FOLDER.parent.write_text("a file in its way")
    assert cache.routine("cut", TARGET) == cache.routine("cut", TARGET)
    assert len(compiled) == 2
