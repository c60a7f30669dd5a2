"""The Scaleinv window. Importing this package does not import Qt."""
