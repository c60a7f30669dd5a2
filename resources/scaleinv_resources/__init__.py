"""Files that ship with Scaleinv; load them through importlib.resources."""
