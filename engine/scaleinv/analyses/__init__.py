"""Results for a whole set of images, each computed from a Study."""
