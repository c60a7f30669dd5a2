"""What keeps the very first launch short."""

import numpy as np
import pytest

from scaleinv.maths import head_start
from scaleinv.maths.scene import glitches


def test_compiling_starts_only_without_compiled_kernels(tmp_path, monkeypatch):
    started = []
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(head_start.subprocess, "Popen", lambda command, **_: started.append(command))
    head_start.start_compiling()
    (tmp_path / "maths").mkdir()
    (tmp_path / "maths" / "kernels.halve-1.py311.nbi").touch()
    head_start.start_compiling()
    assert [command[-1] for command in started] == [head_start.__name__]


def test_the_other_process_compiles_what_it_is_meant_to():
    from scaleinv.maths import kernels
    from scaleinv.maths.exponents import loops
    from scaleinv.maths.scene import gap_loops

    head_start._compile()
    assert all(one.signatures for one in (kernels.project, kernels.add_blocks, loops.smooth, gap_loops.relax))


def test_a_process_that_cannot_start_is_done_without(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(head_start.sys, "executable", str(tmp_path / "missing"))
    assert head_start.start_compiling() is None


@pytest.mark.parametrize("side", [100, 800])
def test_scars_and_spikes_are_found_in_unsigned_images_converted_or_not(side):
    assert 100**2 <= glitches.CHEAP_TO_CONVERT < 800**2
    image = np.random.default_rng(0).integers(1000, 1010, (side, side + 7), np.uint16)
    expected = np.zeros(image.shape, np.uint8)
    for place, kind, height in [
        (np.s_[63:66, 20:60], 1, 0),
        (np.s_[10:50, 70], 1, 2000),
        (np.s_[80, -1], 2, 0),
        (np.s_[-1, 0], 2, 2000),
    ]:
        image[place], expected[place] = height, kind
    kinds = np.zeros_like(expected)
    glitches.mark_glitches(image, kinds, 1, 2)
    assert np.array_equal(kinds, expected)
