"""Drawing a figure's description on screen with pyqtgraph."""

import pyqtgraph as pg

pg.setConfigOptions(imageAxisOrder="row-major", antialias=True)
