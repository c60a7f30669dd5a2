from scaleinv.features.contract import Feature
from scaleinv.features.stimuli.stimulus import Seeds, Stimulus

FEATURE = Feature(controls=(Stimulus, Seeds))
