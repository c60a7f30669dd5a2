"""Drawing and wording that several features share. It is not a feature."""
