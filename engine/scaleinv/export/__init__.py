"""Writing figures and numbers to files."""
