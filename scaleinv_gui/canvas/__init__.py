"""Drawing a figure's description on screen with pyqtgraph."""

import pyqtgraph as pg
import PySide6  # noqa: F401  (imported first, so that pyqtgraph picks this binding)

pg.setConfigOptions(imageAxisOrder="row-major", antialias=True)
