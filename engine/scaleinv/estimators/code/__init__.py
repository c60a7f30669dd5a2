"""The statistics of the paper's wavelet code."""
