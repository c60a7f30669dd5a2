"""The power spectrum, whitening and orthogonality."""
