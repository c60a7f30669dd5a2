"""The roughness of a map of heights."""
