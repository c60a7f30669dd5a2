"""The works to cite."""

PAPER = (
    "A. Turiel and N. Parga, Role of statistical symmetries in sensory coding: an optimal scale invariant code "
    "for vision, Journal of Physiology – Paris (2004)."
)
WENDT = (
    "H. Wendt, S. G. Roux, S. Jaffard and P. Abry, Wavelet leaders and bootstrap for multifractal analysis of "
    "images, Signal Processing 89, 1100 (2009)."
)
VAN_HATEREN = (
    "J. H. van Hateren and A. van der Schaaf, Independent component filters of natural images compared with "
    "simple cells in primary visual cortex, Proc. R. Soc. Lond. B 265, 359–366 (1998)."
)
WESTFALL_YOUNG = "P. H. Westfall and S. S. Young (1993). Resampling-Based Multiple Testing. Wiley, New York."
DERRICK = (
    "B. Derrick, D. Toher and P. White (2017). How to compare the means of two samples that include paired "
    "observations and independent observations. The Quantitative Methods for Psychology 13, 120–126."
)
