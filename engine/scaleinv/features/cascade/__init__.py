"""The ratios η between levels."""
