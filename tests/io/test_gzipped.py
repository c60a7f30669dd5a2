import gzip

import nibabel
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scaleinv.errors import ImageError
from scaleinv.io import probe, read_image
from scaleinv.io.formats import gzipped, stacks
from scaleinv.memory import Memory

CONTENT = np.random.default_rng(0).integers(4, size=5000, dtype="u1").tobytes() + bytes(5000)


@pytest.mark.parametrize("block", [7, 1000, 2500, 20000])
@pytest.mark.parametrize("cut", [0, 2500, 3333, 10000])
def test_any_part_of_several_members(tmp_path, monkeypatch, block, cut):
    monkeypatch.setattr(gzipped, "BLOCK_BYTES", block)
    monkeypatch.setattr(gzipped, "CHUNK_BYTES", 64)
    path = tmp_path / "a.gz"
    path.write_bytes(gzip.compress(CONTENT[:cut]) + bytes(100) + gzip.compress(CONTENT[cut:]) + bytes(3))
    with stacks.unzipped(path) as file:
        assert file.seek(0, 2) == len(CONTENT)
        for start in (9000, 2499, 0, 10000):
            file.seek(start)
            assert file.read(3000) == CONTENT[start : start + 3000]


@pytest.mark.parametrize("spoil", [lambda packed: packed[:-5], lambda packed: packed[:-8] + bytes(4) + packed[-4:]])
def test_damage_is_refused(tmp_path, spoil):
    nibabel.Nifti1Image(np.ones((8, 8, 2)), np.eye(4)).to_filename(path := tmp_path / "a.nii.gz")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ImageError, match="truncated"):
        probe(path)


def test_a_volume_larger_than_the_cache_is_unpacked_twice(tmp_path, monkeypatch):
    voxels = np.random.default_rng(0).integers(2, size=(128, 128, 80), dtype="u1")
    nibabel.Nifti1Image(voxels, np.eye(4)).to_filename(path := tmp_path / "a.nii.gz")
    unpacked, next_block = [], gzipped._next_block

    def counted(file, state):
        block, state = next_block(file, state)
        unpacked.append(len(block))
        return block, state

    monkeypatch.setattr(stacks, "MEMORY", Memory(1))
    monkeypatch.setattr(gzipped, "BLOCK_BYTES", 1 << 16)
    monkeypatch.setattr(gzipped, "STATE_BYTES", 1 << 11)  # in proportion
    monkeypatch.setattr(gzipped, "_next_block", counted)
    for page in range(len(probe(path))):
        assert_array_equal(read_image(path, page), np.rot90(voxels[:, :, page]))
    assert voxels.nbytes < sum(unpacked) < 2.2 * voxels.nbytes
