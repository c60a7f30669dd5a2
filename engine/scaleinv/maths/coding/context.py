"""What a decoder knows when it reaches a block, and in what order its weights are kept.

The prediction's terms are the three details of each of 12 earlier blocks, row by row; the 24 other values in
5×5 of the coarser image, less the middle one; and the block's own details, of which only the earlier count.
"""

BANDS = 3  # top less bottom, left less right, and the corner
REACH = 2
NEIGHBOURS = 12 * BANDS
OWN = NEIGHBOURS + 24
TERMS = OWN + BANDS

# The pool's members start with the level's usual size, the parent's size and the mean size of nine parents. Then come:
ERRORS = 3  # the sizes of the 12 earlier blocks' errors of prediction;
OWN_ERRORS = ERRORS + NEIGHBOURS  # of this block's earlier bands;
PARENT_ERRORS = OWN_ERRORS + BANDS - 1  # of the parent's bands, and their means over nine parents;
SLOPES = PARENT_ERRORS + 2 * BANDS  # the steps to the four nearest values of the coarser image;
BRIGHTNESS = SLOPES + 4  # the root of the brightness, as for photon noise; and the size of the prediction.
MEMBERS = BRIGHTNESS + 2

# A network of one hidden layer corrects the prediction and the spread. Its cues are the nearer terms and members,
# and eight more. They are 64 in all, which compiles to far quicker loops than 48 or 60 would.
NEAR_TERMS = (6, 7, 8, *range(18, 27), *range(30, 36), 38, 42, 43, 44, 46, 47, 48, 49, 51, 52, 53, 57, OWN, OWN + 1)
NEAR_MEMBERS = (*range(ERRORS + 18, ERRORS + 27), *range(ERRORS + 33, BRIGHTNESS))
CUES = len(NEAR_TERMS) + len(NEAR_MEMBERS) + 8
HIDDEN = 32

WHITE = 255
