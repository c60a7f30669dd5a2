"""Finding out why Qt could not open a window on Linux, before it aborts the process."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

# What Qt's wheel takes from the system: the library, its Debian package and its Fedora package.
QT_LIBRARIES = [
    ("libEGL.so.1", "libegl1", "libglvnd-egl"),
    ("libGL.so.1", "libgl1", "libglvnd-glx"),
    ("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    ("libfontconfig.so.1", "libfontconfig1", "fontconfig"),
    ("libdbus-1.so.3", "libdbus-1-3", "dbus-libs"),
    ("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon"),
]
X11_LIBRARIES = [
    ("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
    ("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb"),
    ("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
    ("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
    ("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
    ("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
    ("libxcb-util.so.1", "libxcb-util1", "xcb-util"),
    *(
        (f"libxcb-{name}.so.{version}", f"libxcb-{name}{version}", "libxcb")
        for name, version in {
            "randr": 0,
            "render": 0,
            "shape": 0,
            "shm": 0,
            "sync": 1,
            "xfixes": 0,
            "xkb": 1,
        }.items()
    ),
]


def why_no_window() -> str | None:
    """One line that says what to install or set, or None if nothing is known to be missing."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return "there is no display for the window; `scaleinv analyze` works without one (see --help)"
    spec = find_spec("PySide6")
    assert spec is not None and spec.origin is not None
    qt = Path(spec.origin).parent / "Qt"
    # The table is read only once Qt itself has failed to load, so it can never block a working system.
    if _loads(str(qt / ("plugins/platforms/libqxcb.so" if platform == "xcb" else "lib/libQt6Gui.so.6"))):
        return None
    missing = [row for row in QT_LIBRARIES + X11_LIBRARIES * (platform == "xcb") if not _loads(row[0])]
    if not missing:
        return None
    debian, fedora = (" ".join(dict.fromkeys(row[column] for row in missing)) for column in (1, 2))
    return f"Qt needs a system library: run `sudo apt install {debian}` (on Fedora, `sudo dnf install {fedora}`)"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
