"""What a feature declares, so that it appears in the window, the API, the command line and the report."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal

from scaleinv.compute.study import Study
from scaleinv.features.pins import with_pins
from scaleinv.features.rulers import with_rulers
from scaleinv.features.shared.wording import alterations, with_aside
from scaleinv.figures.description import Figure
from scaleinv.model.document import C, Controls, Document, Edit
from scaleinv.model.options import checked, options_of, refuse_unknown, require_within
from scaleinv.model.sample import Sample

WORKSPACES = ("Explore", "Measure", "Compare")
# The workspaces that follow the paper share one tab.
CHAPTERS = ("Spectrum", "Code", "Cascade", "Claims", "Independence")


@dataclass(frozen=True)
class Action:
    """`edit` is given the document and the answer to what it `asks`: in a menu, off the window's thread."""

    name: str
    label: str
    help: str
    edit: Callable[[Document, str], Edit]
    asks: Literal["", "text", "file", "folder"] = ""
    suggestion: Callable[[Document], str] = lambda document: ""  # for the text


@dataclass(frozen=True)
class Offer:
    """A next step that suits these images, which the window shows as a button."""

    reason: str
    label: str
    edit: Edit


@dataclass(frozen=True)
class InReport:
    order: int
    in_paper: str = ""
    controls: Mapping[str, Any] = field(default_factory=dict)  # that the report sets for itself
    wanted: Callable[[Study], bool] = lambda study: True
    adapt: Callable[[Figure], Figure] = lambda figure: figure


@dataclass(frozen=True)
class Panel(Generic[C]):
    key: str
    title: str
    caption: str
    draw: Callable[[Study, C], Figure]  # it may `preview` unfinished figures on the way
    place: tuple[str, int, int]  # workspace, row and column; panels that share one are tabs
    controls: type[C] = Controls  # type: ignore[assignment]
    settings: tuple[str, ...] = ()  # that are also offered in its own row of tools
    actions: Sequence[Action] = ()
    menu: str = ""  # the name of a menu that holds them; without one, each is a button and must be quick
    applies: Callable[[Study], bool] = field(default=lambda study: True, kw_only=True)  # from headers alone
    comes_forward: bool = field(default=True, kw_only=True)  # whether its tab is raised when it comes to apply
    form: tuple[str, ...] = field(default=(), kw_only=True)  # settings beside its figure, while the first is set
    offer: Callable[[Study], Offer | None] = field(default=lambda study: None, kw_only=True)
    selects: bool = False  # whether it follows the selected sample
    fits: bool = False  # whether it depends on the settings that only concern the exponents
    learns: bool = True  # whether it depends on those that only concern the learnt wavelet
    whole_set: bool = True  # whether it reads every image, and so is worth showing from a few first
    starts_with: str = ""  # the words on a button, if its work is long enough to wait until it is asked for
    compares: tuple[str, ...] = ()  # the columns by which it is set against a pin; with none, it shows no pins
    draws_pins: bool = field(default=False, kw_only=True)  # whether `draw` sets them beside the result itself
    width: int = 10  # against that of the others in its row
    subject: Callable[[Study, C], Study] = lambda study, controls: study  # the part of the set that it shows
    in_report: InReport | None = None

    def figure(self, study: Study, controls: C | None = None) -> Figure:
        shown, settings = controls or self.controls(), study.settings
        figure = with_rulers(self.draw(study, shown), study)
        if altered := alterations(settings):
            in_legend = self.draws_pins and study.pins and not settings.whiten
            answer = figure.answer if in_legend else with_aside(figure.answer, altered)
            note = f"{figure.note} Images {altered.replace('scrambled', 'phase-scrambled')}."
            figure = replace(figure, note=note, answer=answer)
        if self.draws_pins or not (self.compares and study.pins):
            return figure
        return with_pins(
            figure, study, lambda one: self.draw(one, shown), lambda one: self.subject(one, shown), self.compares
        )

    def set_by_name(self, study: Study, controls: C, given: Mapping[str, Any]) -> C:
        """Its controls with the values that a script gave, each within the reach that it has for this study."""
        self.refuse_others(given)
        controls = checked(controls, **{name: value for name, value in given.items() if name != "image"})
        for name, (low, high) in self.reaches(study).items():
            if name in given:
                require_within(name, getattr(controls, name), low, high)
        return controls

    def refuse_others(self, names: Iterable[str]) -> None:
        refuse_unknown("control", names, [*options_of(self.controls), *(["image"] if self.selects else [])])

    def reaches(self, study: Study) -> dict[str, tuple[float, float]]:
        """Of the controls whose range depends on the study."""
        steps = {name: one.steps(study) for name, one in options_of(self.controls).items() if callable(one.steps)}
        return {name: (values[0], values[-1]) for name, values in steps.items()}


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    tested: bool = False  # whether groups are compared on it
    degree: float = 1  # what it gains when H gains 1; with NaN, groups that were recorded differently get no test
    interval: bool = False  # whether it comes with `key`_low and `key`_high
    decimals: int = 3

    @property
    def keys(self) -> list[str]:
        return [self.key, f"{self.key}_low", f"{self.key}_high"] if self.interval else [self.key]


@dataclass(frozen=True)
class Values:
    """A feature's part of the table of samples."""

    columns: Sequence[Column]
    # Each sample's numbers by key, and under "reason" why any are lacking.
    measure: Callable[[Study], Mapping[Sample, Mapping[str, Any]]]
    wanted: Callable[[Study], bool] = lambda study: True


@dataclass(frozen=True)
class Methods:
    """A feature's part of the methods paragraph. Empty sentences are dropped."""

    sentences: Sequence[str] = ()
    references: Sequence[str] = ()


@dataclass(frozen=True)
class Feature:
    panels: Sequence[Panel[Any]] = ()
    results: Mapping[str, Callable[[Study], Any]] = field(default_factory=dict)  # by key of results.json
    values: Values | None = None
    controls: Sequence[type[Controls]] = ()  # that a project keeps, besides those of its panels
    methods: Callable[[Study], Methods] = lambda study: Methods()  # it may raise, if it measured nothing
    # The lines that `analyze` prints, from the contents of results.json, where its keys may be lacking.
    summary: Callable[[Mapping[str, Any]], Iterable[str]] = lambda results: ()
