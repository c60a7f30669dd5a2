"""What this feature registers."""

from scaleinv.features.contract import Feature
from scaleinv.features.information import panel, round_trip_panel

FEATURE = Feature([panel.PANEL, round_trip_panel.PANEL])
