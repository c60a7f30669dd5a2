"""What sits in the window's docks."""
