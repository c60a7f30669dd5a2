"""What this feature registers."""

from scaleinv.features.contract import Feature
from scaleinv.features.layers import maps_panel, network_panel, projection_panel

FEATURE = Feature([maps_panel.PANEL, projection_panel.PANEL, network_panel.PANEL])
