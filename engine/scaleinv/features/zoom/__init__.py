"""Magnifying a scene, beside the distribution of its contrast at each scale."""
