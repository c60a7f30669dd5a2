"""The one state object, and the threads."""
