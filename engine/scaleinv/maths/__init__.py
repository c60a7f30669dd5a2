"""Pure functions on arrays: no files, no caches, no threads."""
