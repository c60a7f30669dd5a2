"""What counts as a scar or a spike."""

from scaleinv.maths.scene.gaps import WIDEST

# On a Gaussian surface these are 4 and 10 deviations of a step. A spike has no length to vouch for it.
SCAR_HEIGHT, SPIKE_HEIGHT = 2.5, 6.0
# A jump is this many times what lies beside it. Under a blur of half a pixel, an edge's ratio is about 2.
SHARP = 4
# A spike's height over the range of its neighbours. The peaks of a heavy-tailed texture seldom reach this.
ISOLATION = 6
# No texture keeps up two steep walls for so long by chance.
SHORTEST = 16
# As thick as can be filled, which is two scars side by side.
THICKEST = WIDEST
# The ground is most of the rows within this reach, even around the thickest scar with another nearby.
REACH = 2 * THICKEST
