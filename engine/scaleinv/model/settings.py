"""The choices that change a set's numbers."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scaleinv.io.channels import HEIGHTS, OPPONENT
from scaleinv.maths.exponents.scaling_function import LEADER_ORDERS
from scaleinv.maths.wavelets.family import MAX_ORIENTATIONS
from scaleinv.model.object_sources import channels_offered, own_channels
from scaleinv.model.options import Options, option, options_of, require

SIZES = (16, 32, 64, 128, 256, 512, 1024, 2048)
FILTERS = {"db": range(2, 39), "sym": range(4, 21), "coif": range(1, 18)}
UNITS = ("nm", "µm", "mm", "cm", "m", "km", "arcsec", "arcmin", "degrees")


def _worded(*names: str) -> dict[str | None, str]:
    return {name: name.capitalize() for name in names}


def _sizes(study: Any) -> dict[int | None, str]:
    return {None: f"Automatic ({study.samples.default_size})", **{size: str(size) for size in SIZES}}


def _wavelets(study: Any) -> dict[str | None, str]:
    saved: dict[str | None, str] = {"saved": "Saved in the project"} if study.saved else {}
    filters = (f"{family}{order}" for family, orders in FILTERS.items() for order in orders)
    return {None: "Automatic", "learnt": "Learnt", **saved, "haar": "Haar", **{name: name for name in filters}}


def _corrects(settings: Any) -> bool:
    return settings.wavelet is None


def _objects_channels(study: Any) -> dict[str | None, str]:
    offered = channels_offered(study.images if study.settings.objects else [])
    return dict([(None, "Measured"), *offered.items()])


def _channels(study: Any) -> dict[str, str]:
    images = study.images
    are_scans = images and all(HEIGHTS in image.kind for image in images)
    return {"luminance": "Heights" if are_scans else "Luminance", **own_channels(images)}


# fmt: off
@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """The settings of an analysis, named as the command line's options are. None is the default that suits the set."""

    contrast: str = option(
        "linear", "Contrast", "Linear standardises each image to mean 0 and variance 1, as the paper does. "
        "Log takes the logarithm of the light instead, which tames bright highlights.",
        choices=_worded("linear", "log"), tab="Basics", one_image=True)
    window: str = option(
        "tiles", "Windows", "Tiles use the whole image at its own resolution. "
        "Centre takes one central square and shrinks it to N.",
        choices=_worded("tiles", "centre"), tab="Basics")
    size: int | None = option(
        None, "Side N", "The side of a window and of the largest wavelet. Smaller images keep only their exponents.",
        suggestions=_sizes, placeholder="N", tab="Basics", one_image=True)
    align: bool = option(
        False, "Align signs", "Flip each window to be brighter on top before averaging. This gives a clean edge "
        "from few images, but it makes one out of noise too, so compare Ψ with the scrambled control beside it.",
        tab="Basics", only_learns=True)
    orders: tuple[float, float] = option(
        (0.5, 6.0), "Orders p", "The powers p for which τₚ is measured. "
        "High orders are ruled by the few strongest edges, and negative ones need leaders.",
        steps=LEADER_ORDERS.tolist(), tab="Basics", only_fits=True)
    wavelet: str | None = option(
        None, "Wavelet", "By default the exponents allow for the instrument, and the learnt wavelet does the rest. "
        "A named one corrects nothing: learnt, haar or a .npy file applies to both, and db3 and the like only to "
        "the exponents.",
        suggestions=_wavelets, placeholder="NAME", tab="Basics", one_image=True)
    orientations: int = option(
        2, "Orientations n", "How many rotated copies of the wavelet are used, in every panel.",
        limits=(1, MAX_ORIENTATIONS), steps=range(1, MAX_ORIENTATIONS + 1), placeholder="n", one_image=True)
    scales: tuple[float, float] | None = option(
        None, "Fit", "The band of scales to fit, in your unit if there is a pixel size. "
        "By default about 7 to 100 pixels, as far as the images' sizes allow.",
        empty="auto", only_fits=True)
    levels: tuple[int, int] | None = option(None, help="The same as levels j, inclusive.", only_fits=True)
    estimator: str = option(
        "coefficients", "Estimator", "Coefficients are the paper's way. Leaders also allow negative p.",
        choices=_worded("coefficients", "leaders"), only_fits=True)
    channel: str = option(
        "luminance", "Channel", "What to analyse in a colour or many-channel image: luminance, which mixes red, "
        "green and blue as the eye does; one of those; CIELAB's lightness, red-green or blue-yellow; a number from "
        "1; or a name. A scan gives its heights.",
        suggestions=_channels, placeholder="NAME", tab="Input", one_image=True)
    srgb: bool = option(
        False, "Decode sRGB", "Undo the display curve of ordinary photographs, to get values linear in light.",
        tab="Input", one_image=True, when=lambda settings: settings.channel not in OPPONENT)
    whiten: bool = option(
        False, "Whiten", "Multiply each image's spectrum by f. The correlations go and the edges stay.", tab="Input")
    scramble: bool = option(
        False, "Scramble phases", "Give each image random phases. The spectrum stays and the edges go.", tab="Input")
    pixel_size: float | None = option(
        None, "Pixel size", "The side of one pixel in your own unit, for the fit range and the axes. "
        "It replaces any that the files give.",
        limits=(1e-30, 1e30), empty="from the file", tab="Input")
    unit: str = option(
        "mm", "Unit", "The unit of the pixel size.",
        suggestions=lambda study: {unit: unit for unit in UNITS}, placeholder="NAME", tab="Input",
        when=lambda settings: settings.pixel_size is not None)
    objects: str | None = option(
        None, "Objects", "Find objects that are brighter or darker than their ground. Each becomes a region.",
        choices={None: "None", **_worded("bright", "dark")})
    objects_channel: str | None = option(
        None, "Find in", "The channel in which objects are found; by default the measured one. Where each channel "
        "has its own file, it is the word that tells their names apart, such as ch2.",
        suggestions=_objects_channels, placeholder="NAME")
    objects_level: float | None = option(
        None, "Grey level", "Objects are the pixels that reach this stored value. By default a threshold is found for "
        "each image.", limits=(-1e30, 1e30), empty="automatic", placeholder="VALUE")
    objects_smallest: float | None = option(
        None, "Least area (px)", "Objects of fewer pixels are dropped. By default it is 15% of a typical one's area.",
        limits=(0, 1e12), empty="automatic", placeholder="PIXELS")
    objects_as_lit: bool = option(
        False, "Ignore uneven light", "Use one threshold for the whole image, as a grey level does.")
    objects_joined: bool = option(False, "Leave touching ones joined", "Do not split objects at their necks.")
    objects_at_border: bool = option(False, "Keep those at the border", "Keep the objects that the border cuts.")
    count: str = option(
        "automatic", "Count", "What boxes count. By default, a two-valued image is a set and any other a density.",
        choices={"automatic": "Automatic", "threshold": "By threshold", "density": "As a density"}, only_fits=True)
    threshold: float = option(
        0.5, "Threshold", "When counting by threshold, the share of the pixels that become black.",
        limits=(0, 1), steps=[step / 100 for step in range(1, 100)], text="{:.0%}", placeholder="SHARE",
        only_fits=True)
    foreground: str | None = option(
        None, "Foreground", "Which colour is the set. By default it is not that of a plain margin.",
        choices={None: "Find the colour", "white": "White", "black": "Black"}, only_fits=True)
    shape: str | None = option(
        None, "Shape", "What boxes count of each object, or of a two-valued image.",
        choices={None: "As it is", **_worded("filled", "outline", "skeleton")}, only_fits=True)
    heights: str | None = option(
        None, "Heights in", "The values are heights in this unit, where the file does not say so.",
        choices={None: "From the file", **{unit: unit for unit in ("nm", "µm", "mm", "m")}}, placeholder="UNIT",
        tab="Input", only_fits=True)
    levelling: str = option(
        "plane", "Levelling", "What is taken off heights before Sq, Sa, the slope and their spectrum are measured.",
        choices={"plane": "Plane levelling", "quadratic": "Quadratic levelling", "rows": "Levelling by rows",
                 "none": "No levelling"}, only_fits=True)
    independent: bool = option(
        False, "Independent pages", "Count each page and region as a unit of its own, as when one "
        "file holds unrelated scenes. By default a subject is one unit, or else a file or DICOM series is.",
        tab="Advanced")
    film: bool = option(
        False, "Numbered files are a film", "Take the files of a folder whose names differ only in a number as the "
        "frames of one film. They count as one unit, and Series follows them.", tab="Advanced")
    keep_clutter: bool = option(
        False, "Keep clutter", "Restore the surrounds, data strips, scale bars, no-data values, scars and spikes "
        "that were found.")
    as_recorded: bool = option(
        False, "As recorded", "Allow for no blur or noise, and leave out only what is marked: for stimuli.",
        tab="Advanced")
    blur: float | None = option(
        None, "Blur (px)", "The standard deviation of your instrument's spot, in pixels, if you know it. "
        "0 fits a plain slope.",
        limits=(0, 8), empty="unknown", placeholder="PIXELS", tab="Advanced", only_fits=True, when=_corrects)
    sensor_noise: float | None = option(
        None, "Noise", "The standard deviation of your sensor's noise as a share of the image's, such as 0.1.",
        limits=(0, 0.99), empty="unknown", placeholder="SHARE", tab="Advanced", only_fits=True, when=_corrects)
    average: str | None = option(
        None, "Average", "A set's exponents are the mean of its images', or fitted to their pooled moments as in the "
        "paper. By default only a learnt or Haar wavelet pools.",
        choices={None: "Automatic", "images": "Images", "pooled": "Pooled moments"}, tab="Advanced", only_fits=True)
    leaders: str = option(
        "2", "Leaders", "How a leader sums up the coefficients under it: as a p-norm, or by their largest. "
        "2-leaders are calibrated.",
        choices={**{p: f"{p}-leaders" for p in "214"}, "plain": "Plain (largest)"}, tab="Advanced", only_fits=True)
    integration: float = option(
        1.0, "Least γ", "A named wavelet's leaders need a smooth image, so it is first integrated by γ. "
        "Rough ones raise this.",
        limits=(1, 8), steps=[1, 1.5, 2, 2.5, 3], placeholder="γ", tab="Advanced", only_fits=True,
        when=lambda settings: settings.wavelet is not None)
    eta: float = option(
        0.5, "⟨|η|⟩", "The mean ratio of a coefficient to its parent, assumed when Ψ is learnt. The paper has ½.",
        limits=(0, 1), steps=[step / 100 for step in range(101)], text="{:.2f}", tab="Advanced", only_learns=True)
    seed: int = option(
        0, "Seed", "Starts the random numbers for controls and resampling, so that results repeat.",
        limits=(0, 2**128), placeholder="K", tab="Advanced")
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wavelet is not None and os.fspath(self.wavelet).lower().endswith(".npy"):
            object.__setattr__(self, "wavelet", str(Path(self.wavelet).absolute()))
        require(self.size in (None, *SIZES), f"size must be a power of two from 16 to 2048, not {self.size}")
        low, high = self.orders
        require(
            low <= high and low in LEADER_ORDERS and high in LEADER_ORDERS,
            f"orders must run from low to high, with both ends among {', '.join(f'{p:g}' for p in LEADER_ORDERS)}",
        )
        require(not (self.levels and self.scales), "give the fit range as levels or as scales, not both")
        if self.scales is not None:
            finest, coarsest = self.scales
            require(0 < finest < coarsest < 1e30, "scales must be positive and run from fine to coarse, as in 4:64")
            require(coarsest >= 1.99 * finest, "too few scales: the coarsest must be at least twice the finest")
        if self.levels is not None:
            first, last = self.levels
            require(first <= last, "levels must run from coarse to fine, as in 3:7")
            require(last - first >= 2, f"too few scales: a fit needs three levels, not {first}:{last}")

    @property
    def without_fit(self) -> "Settings":
        """With the choices that only concern the exponents put back to their defaults."""
        names = (name for name, declared in options_of(Settings).items() if declared.only_fits)
        return replace(self, **{name: getattr(Settings, name) for name in names})

    @property
    def wavelet_file(self) -> str:
        return self.wavelet if self.wavelet and self.wavelet.lower().endswith(".npy") else ""


def with_implied(changes: dict[str, Any]) -> dict[str, Any]:
    """Changes of setting in which a fit range, given in either way, replaces the one that there was.

    Setting a threshold puts it to use.
    """
    changes = {"count": "threshold", **changes} if "threshold" in changes else changes
    return {"levels": None, "scales": None, **changes} if changes.keys() & {"levels", "scales"} else changes
