"""What this feature registers."""

from scaleinv.features.contract import Feature
from scaleinv.features.zoom import panel

FEATURE = Feature([panel.PANEL])
