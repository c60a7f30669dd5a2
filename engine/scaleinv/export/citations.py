"""The works to cite that belong to no one feature."""

PAPER = (
    "A. Turiel and N. Parga, Role of statistical symmetries in sensory coding: an optimal scale invariant code "
    "for vision, Journal of Physiology – Paris (2004)."
)
VAN_HATEREN = (
    "J. H. van Hateren and A. van der Schaaf, Independent component filters of natural images compared with "
    "simple cells in primary visual cortex, Proc. R. Soc. Lond. B 265, 359–366 (1998)."
)
OTSU = (
    "N. Otsu, A threshold selection method from gray-level histograms, IEEE Transactions on Systems, Man, and "
    "Cybernetics 9, 62–66 (1979)."
)
