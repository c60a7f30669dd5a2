import pytest

from mirror import mirror, photograph
from scaleinv.errors import Cancelled, ScaleinvError
from scaleinv.io.download import LONGEST_GAP, download


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("kind", ["iml", "imc"])
def test_gaps_are_passed_over(tmp_path, kind):
    with mirror({number: photograph(number) for number in (1, 4, 5, 6)}) as (address, asked):
        paths = download(tmp_path / "new", 3, kind, address)
    assert [path.read_bytes() for path in paths] == [photograph(number) for number in (1, 4, 5)]
    assert paths[1].name == f"imk00004.{kind}" and asked == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("answer", "words"),
    [(bytes(3_145_727), "3,145,728"), (bytes(3_145_729), "3,145,728"), (503, "refused .* 503")],
    ids=["short", "long", "busy"],
)
def test_a_bad_answer_stops_it_and_keeps_the_earlier_images(tmp_path, answer, words):
    with mirror({1: photograph(1), 2: answer}) as (address, _), pytest.raises(ScaleinvError, match=words):
        download(tmp_path, 2, address=address)
    assert names(tmp_path) == ["imk00001.iml"]


def test_cancel_in_mid_file_then_resume(tmp_path):
    with mirror({number: photograph(number) for number in (1, 2, 3)}) as (address, asked):

        def stop(what, done, total):
            if 2 in asked:
                raise Cancelled

        with pytest.raises(Cancelled):
            download(tmp_path, 3, address=address, progress=stop)
        assert names(tmp_path) == ["imk00001.iml"]
        assert len(download(tmp_path, 3, address=address)) == 3 and asked == [1, 2, 2, 3]


def test_linear_images_end_at_99_and_deblurred_ones_go_on(tmp_path):
    with mirror({number: photograph(number) for number in (50, 99, 100)}) as (address, asked):
        assert [path.name for path in download(tmp_path, 3, "iml", address)] == ["imk00050.iml", "imk00099.iml"]
        assert max(asked) == 99
        assert download(tmp_path, 3, "imc", address)[-1].name == "imk00100.imc"


def test_a_folder_that_cannot_be_written_is_not_blamed_on_the_server(tmp_path):
    (tmp_path / "file").touch()
    with mirror({1: photograph(1)}) as (address, _), pytest.raises(ScaleinvError, match="cannot write in"):
        download(tmp_path / "file" / "images", 1, address=address)


def test_mistakes_get_a_reason(tmp_path):
    with mirror({}) as (address, asked):
        with pytest.raises(ScaleinvError, match="check the address"):
            download(tmp_path, 1, address=address)
        assert len(asked) == LONGEST_GAP
        with pytest.raises(ScaleinvError, match="must start with"):
            download(tmp_path, 1, address=tmp_path.as_uri())
        (tmp_path / "imk00001.iml").write_bytes(b"mine")
        with pytest.raises(ScaleinvError, match="not a whole"):
            download(tmp_path, 1, address=address)
    assert (tmp_path / "imk00001.iml").read_bytes() == b"mine"
