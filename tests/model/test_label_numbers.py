import pytest

from scaleinv.model.label_numbers import read_column, typed_number


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ("0|2.5|1e3|−4|.5", [0, 2.5, 1000, -4, 0.5], ""),
        ("0.5|1,000|5,000", [0.5, 1000, 5000], ""),
        ("0,5|1,000|1,250", [0.5, 1, 1.25], ""),
        ("0,125|1,250", [0.125, 1.25], ""),
        ("2,5|1.000|1.234,5", [2.5, 1000, 1234.5], ""),
        ("1,000|1,000,000", [1e3, 1e6], ""),
        ("1 000|5\u202f000|10'000", [1e3, 5e3, 1e4], ""),
        ("0,5|1.5", [0.5, 1.5], ""),
        ("0|10 mg|20mg", [0, 10, 20], "mg"),
        ("500 µg/kg|0.7 mg/kg|1 ug/kg", [500, 700, 1], "ug/kg"),
        ("100 nM|1 µM|1 mM", [100, 1e3, 1e6], "nM"),
        ("30 min|2 h|1 day", [30, 120, 1440], "min"),
        ("5%|10 %", [5, 10], "%"),
    ],
)
def test_a_clear_column_is_read_without_remark(cells, values, unit):
    column = read_column([*cells.split("|"), ""])
    assert [column.values[cell] for cell in cells.split("|")] == values
    assert (column.unit, column.note) == (unit, "")


@pytest.mark.parametrize(
    ("cells", "values", "named"),
    [
        ("1,000|5,000", [1000, 5000], "“1,000” is read as 1000; if it means 1,"),
        ("500|1.250", [500, 1.25], "“1.250” is read as 1.25; if it means 1250,"),
        ("0,5|1.5|1,000", [0.5, 1.5, None], "“1,000”"),
        ("250|1.000", [250, 1000], "“1.000” is read as 1000; if it means 1,"),
        ("0|1.000|2.500", [0, 1, 2.5], "“1.000” is read as 1;"),
        ("10²|1½|３", [None, None, 3], "“10²”, “1½”"),
        ("1_2|3", [None, 3], "“1_2”"),
        ("vehicle|10|20 mg", [None, 10, 20], "“vehicle”"),
        ("10|20 mg", [10, 20], "taken to be in mg: “10”"),
        ("10|20 mg|1 g", [None, 20, 1000], "“10”"),
        ("10 mg|20 ml", [None, None], "“mg”, “ml”"),
        ("1 mm|2 mM", [None, None], "“mM”, “mm”"),
        ("nan|inf|1e999|1-2|1.2.3|1 2|<5|1/2", [None] * 8, "and 4 more"),
    ],
)
def test_what_is_doubtful_or_left_out_is_named(cells, values, named):
    column = read_column(cells.split("|"))
    assert [column.values.get(cell) for cell in cells.split("|")] == values
    assert named in column.note


def test_one_typed_number():
    texts = ("0,5", " −1.250 ", "0,125", "1 000", "1,000.5", "1e-05", "5.")
    assert [typed_number(text) for text in texts] == [0.5, -1.25, 0.125, 1000, 1000.5, 1e-5, 5]
    for text in ("1_2", "1,000", "nan", "", "-", "2 mg"):
        with pytest.raises(ValueError, match=f"“{text}”"):
            typed_number(text)
