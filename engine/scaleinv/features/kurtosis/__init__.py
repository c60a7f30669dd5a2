"""How heavy the tails of each image's fine detail are."""
