"""Heights in their own units: Sq, Sa, the slope, the spectrum and its roll-off."""
