"""What several features need: scaling functions and their fit, the spectrum, the learnt wavelet and the code."""
