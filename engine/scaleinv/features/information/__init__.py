"""What a code shares with its parent."""
