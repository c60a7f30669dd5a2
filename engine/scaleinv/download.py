"""Fetching van Hateren's natural images from a mirror, on request."""

import os
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from scaleinv import files
from scaleinv.errors import ScaleinvError
from scaleinv.export.writing import writing
from scaleinv.study import Progress

ADDRESS = "https://pirsquared.org/research/vhatdb/"
LAST_NUMBER = 4212
FILE_BYTES = 3_145_728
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
    for number in range(1, LAST_NUMBER + 1):
        progress("Downloading", len(have), count)
        if len(have) == count or gap == LONGEST_GAP:
            break
        path = Path(folder) / f"imk{number:05}.{kind}"
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises when access is denied)
            content = _fetch(f"{address.rstrip('/')}/{kind}/{path.name}", progress)
            if content is None:
                gap += 1
                continue
            with writing(path) as stream:
                stream.write(content)
        elif files.stamp(str(path))[0] != FILE_BYTES:
            raise ScaleinvError(f"{path} is not a whole van Hateren image; move it away and try again")
        have.append(path)
        gap = 0
    if not have:
        raise ScaleinvError(f"there are no images at {address}; check the address")
    return have


def _fetch(url: str, progress: Progress) -> bytearray | None:
    content = bytearray()
    try:
        with urlopen(url, timeout=20) as response:
            while len(content) <= FILE_BYTES and (chunk := response.read1(1 << 16)):
                content += chunk
                progress("", 0, 0)
    except HTTPError as error:
        error.close()
        if error.code == 404:
            return None
        raise ScaleinvError(f"the server refused {url}: {error.code} {error.reason}") from error
    except (OSError, HTTPException, ValueError) as error:
        raise ScaleinvError(f"cannot download {url}: {getattr(error, 'reason', error)}") from error
    if len(content) != FILE_BYTES:
        raise ScaleinvError(f"{url} is not the expected {FILE_BYTES:,} bytes; the images fetched before it are kept")
    return content
