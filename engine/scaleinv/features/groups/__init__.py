"""Each sample's values, and groups compared."""
