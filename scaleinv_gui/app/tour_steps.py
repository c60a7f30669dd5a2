"""What the tour says and shows: from scale invariance to the paper's code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

IMAGE = "image"


@dataclass(frozen=True)
class Step:
    panel: str
    panes: tuple[int, ...]  # their places in the panel's figure
    control: str  # the name of a setting or of one of the panel's controls, IMAGE, or nothing
    why: str
    action: str = ""
    done: Callable[[Any], bool] = bool  # given the control's value
    lesson: str = ""  # shown while it is done
    image: int = 0  # its place among the samples
    settings: Mapping[str, Any] = field(default_factory=dict)  # that it starts from
    curves: tuple[str, ...] = ()  # the labels of those to draw, if not all
    shows_image: bool = False  # whether the selected image stands before the panel's panes
    quotes_panel: bool = False  # whether the panel's own sentence is shown too


TOUR_STEPS = (
    Step(
        "zoom",
        (1, 2),
        "magnification",
        why="A scene has detail at every size. Each curve shows how often weak and strong contrasts occur at one "
        "size, rescaled to match. The orange one is for the size of the ring.",
        action="Drag Magnification past 8×.",
        done=lambda magnification: magnification >= 8,
        lesson="The peak sharpens and the tails grow: at small sizes most of a photograph is calm, and its "
        "contrast gathers in a few edges.",
    ),
    Step(
        "zoom",
        (1, 2),
        IMAGE,
        why="Not every picture behaves like a photograph.",
        action="Choose the second image, a fractal, and then the third, of bricks.",
        done=lambda place: place in (1, 2),
        lesson="A single fractal looks alike at every size, so its curves fall together. The bricks of the third "
        "image have a size of their own, so theirs do not.",
        quotes_panel=True,
    ),
    Step(
        "spectrum",
        (0,),
        "scramble",
        why="Scenes have no favourite size, so their power falls with frequency along a nearly straight line. Is "
        "that the whole story? Scrambling turns each picture into a cloud with no edges.",
        action="Tick Scramble phases.",
        lesson="The line stays although the edges are gone. What makes a scene is not in its spectrum.",
        curves=("recorded", "fit"),
        shows_image=True,
    ),
    Step(
        "tau",
        (0,),
        "scramble",
        why="Raise each contrast to the power p and take the mean: τₚ says how fast that mean grows with size. A "
        "large p favours the strongest edges. Scrambled pictures have none, so τₚ is straight.",
        action="Untick Scramble phases.",
        done=lambda scrambled: not scrambled,
        lesson="Photographs bend τₚ below the line: their strong edges fade more slowly than their faint texture as "
        "you zoom in. These are the growing tails of the first step.",
        settings={"scramble": True},
        shows_image=True,
    ),
    Step(
        "reconstruction",
        (0, 1),
        "level",
        why="A picture can be built up from edges of every size, coarse ones first. Each level halves their size, "
        "and takes four times as many numbers.",
        action="Drag Level j down to 4.",
        done=lambda level: level in (3, 4),
        lesson="Few numbers keep most of the contrast. What is lost lies mostly along the edges.",
        quotes_panel=True,
    ),
    Step(
        "coefficients",
        (1, 2),
        "level",
        why="α is the strength of the edge at each place, and η is α divided by the α of the coarser edge over it. "
        "If no size is special, one rule leads from each level to the next: multiply by a random η. That is a cascade.",
        action="Drag Level j up.",
        done=lambda level: level > 6,
        lesson="Strong edges lie under strong edges, so α shows the scene. Their ratio η looks far more like noise.",
        image=3,
    ),
    Step(
        "wavelet",
        (2,),
        "",
        why="A cascade also fixes its detector, Ψ, from the mean of many scenes. This one, from van "
        "Hateren's photographs, is an edge, like many in the visual cortex. But a bright sky over dark ground "
        "is enough to give one.",
    ),
    Step(
        "information",
        (1,),
        "code",
        why="Cells that repeat each other waste their spikes. If η were independent of the coarser edge, its parent, "
        "the bright band would be level. It is not, so dividing by one parent is not enough.",
        action="Choose Divisive normalisation.",
        done=lambda code: code == "divisive",
        lesson="Dividing by a pool of neighbours, as the visual cortex does, comes closer to level. Now close the "
        "tour. Claims, under The paper, tests these ideas on any images that you open.",
    ),
)
