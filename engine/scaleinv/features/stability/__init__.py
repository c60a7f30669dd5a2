"""The codes under noise and shifts."""
