"""H and τ_p."""
