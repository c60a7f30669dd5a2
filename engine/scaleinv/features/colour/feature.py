"""What this feature registers."""

from scaleinv.features.colour import panel
from scaleinv.features.contract import Feature

FEATURE = Feature([panel.PANEL])
