"""Close relatives of misreadings that have their own tests."""

import numpy as np
import pytest

import plain
from scaleinv import Analysis, ScaleinvError, io
from scaleinv.model.label_numbers import read_column


def surface(seed=0):
    return plain.brownian((64, 64), 0.5, np.random.default_rng(seed))


def test_a_lone_grey_plane_does_not_pass_for_a_named_signal(tmp_path):
    np.savetxt(tmp_path / "a.txt", surface(), header="Channel: ZSensor")
    assert Analysis(tmp_path, channel="zsensor").hurst().value == Analysis(tmp_path).hurst().value
    with pytest.raises(ScaleinvError, match="no channel Phase"):
        Analysis(tmp_path, channel="Phase").hurst()


@pytest.mark.parametrize(("size", "metres"), [("1,000 nm", None), ("0,125 um", 1.25e-7), ("1000 nm", 1e-6)])
def test_a_header_whose_comma_is_unclear_gives_no_pixel_size(tmp_path, size, metres):
    np.savetxt(tmp_path / "a.txt", surface(), header=f"pixel size = {size}")
    pixel = io.probe(tmp_path / "a.txt")[0].pixel
    assert (pixel and pixel.side) == pytest.approx(metres)


def test_files_numbered_with_decimals_are_one_film_in_order(tmp_path):
    for seed, time in enumerate(("0.5", "1.0", "1.5", "2.0", "10")):
        np.save(tmp_path / f"t{time}.npy", surface(seed))
    rows = Analysis(tmp_path, film=True).table()
    assert [row["frame"] for row in rows] == [0, 1, 2, 3, 4] and len({row["unit"] for row in rows}) == 1


def test_units_are_converted_on_both_sides_of_a_stroke():
    column = read_column(["5 mg/ml", "1 mg/mL", "200 mcg/ml", "2 g/L"])
    assert column.values == {"5 mg/ml": 5000, "1 mg/mL": 1000, "200 mcg/ml": 200, "2 g/L": 2000}


@pytest.mark.parametrize("share", [0.06, 0.19, 0.21, 0.4])
def test_a_low_threshold_counts_the_dark_worms(shared_data, share):
    [row] = Analysis(shared_data / "cells" / "worms.png", threshold=share).table()
    assert row["white_counted"] == 0
