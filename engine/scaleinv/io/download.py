"""Fetching van Hateren's natural images from a mirror, on request."""

import os
from pathlib import Path
from typing import Any

from scaleinv.errors import Progress, ScaleinvError
from scaleinv.io.formats.van_hateren import FILE_BYTES
from scaleinv.io.stamps import stamp

ADDRESS = "https://pirsquared.org/research/vhatdb/"
SUBFOLDERS = {"iml": "", "imc": "imc/"}
# The mirror has the rest of the linear images only in one large archive.
LAST_NUMBERS = {"iml": 99, "imc": 4212}
# Some numbers do not exist, but not this many in a row.
LONGEST_GAP = 60


def download(
    folder: str | os.PathLike[str],
    count: int,
    kind: str = "iml",
    address: str = ADDRESS,
    progress: Progress = lambda what, done, total: None,
) -> list[Path]:
    """The first `count` images. Those already in the folder are kept, so a stopped download resumes."""
    if not address.startswith(("https://", "http://")):
        raise ScaleinvError("the address must start with https:// or http://")
    have: list[Path] = []
    gap = 0
    for number in range(1, LAST_NUMBERS[kind] + 1):
        progress("Downloading", len(have), count)
        if len(have) == count or gap == LONGEST_GAP:
            break
        path = Path(folder) / f"imk{number:05}.{kind}"
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises when access is denied)
            if not _fetch(f"{address.rstrip('/')}/{SUBFOLDERS[kind]}{path.name}", path, progress):
                gap += 1
                continue
        elif stamp(str(path))[0] != FILE_BYTES:
            raise ScaleinvError(f"{path} is not a whole van Hateren image; move it away and try again")
        have.append(path)
        gap = 0
    if not have:
        raise ScaleinvError(f"there are no images at {address}; check the address")
    return have


class _Watch:
    """In the place of pooch's progress bar, so that a download can be cancelled and cannot run on for ever."""

    def __init__(self, url: str, progress: Progress) -> None:
        self.refusal = ScaleinvError(f"{url} is not the expected {FILE_BYTES:,} bytes; those before it are kept")
        self._progress, self._received, self.total = progress, 0, 0

    def update(self, count: int) -> None:
        self._received += count
        self._progress("", 0, 0)
        if self._received > 2 * FILE_BYTES:
            raise self.refusal

    def reset(self) -> None:
        self._received = 0

    close = reset


def _fetch(url: str, path: Path, progress: Progress) -> bool:
    """Whether the server has it."""
    import pooch
    from requests import HTTPError, RequestException

    watch = _Watch(url, progress)

    def whole(url: str, temporary: str, caller: Any) -> None:
        pooch.HTTPDownloader(progressbar=watch, chunk_size=1 << 16, timeout=20)(url, temporary, caller)
        if stamp(temporary)[0] != FILE_BYTES:
            raise watch.refusal

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, None, path.name, path.parent, downloader=whole)
    except HTTPError as error:
        response: Any = error.response
        if response.status_code == 404:
            return False
        raise ScaleinvError(f"the server refused {url}: {response.status_code} {response.reason}") from error
    except RequestException as error:
        raise ScaleinvError(f"cannot download {url}: the server cannot be reached, or broke off") from error
    except OSError as error:
        raise ScaleinvError(f"cannot write in {path.parent}: {error.strerror or 'permission denied'}") from error
    return True
