"""An analysis run from a terminal, to which it tells its progress and what it skipped."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from os import cpu_count
from pathlib import Path
from typing import Any

from tqdm import tqdm

from scaleinv.api.analysis import Analysis, measuring
from scaleinv.compute.passes import skipped
from scaleinv.errors import Progress, ScaleinvError
from scaleinv.estimators.learning import learn
from scaleinv.export.results import results
from scaleinv.figures.parts import counted
from scaleinv.maths.arrays import Array
from scaleinv.model.image import printable
from scaleinv.model.options import options_of
from scaleinv.model.settings import Settings

MOST_KEYS_AT_ONCE = 2  # each holds its own samples in memory


class CommandAnalysis(Analysis):
    def _warn(self, text: str) -> None:
        tell(text)

    @measuring
    def outputs(self, keys: Sequence[str]) -> tuple[dict[str, Any], Array | None]:
        """The results and Ψ, from the same version of every file."""
        content = results(self.study, keys or None, min(cpu_count() or 1, MOST_KEYS_AT_ONCE))
        try:
            return content, learn(self.study).psi.values
        except ScaleinvError as error:
            content["unavailable"]["wavelet"] = str(error)
            return content, None


def tell(line: str) -> None:
    print("".join(c if c.isprintable() else "?" for c in printable(line)), file=sys.stderr)


def given_options(options: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shown when there is a terminal."""
    with tqdm(disable=None, leave=False, unit=" images") as bar:
        shown: list[object] = []

        def progress(what: str, done: int, total: int) -> None:
            if done == 1:
                bar.set_description(what, refresh=False)
                bar.reset(total)
                shown[:] = what, total
            if shown == [what, total]:  # of passes that run at once, the latest
                bar.update(done - bar.n)

        yield progress


@contextmanager
def running(options: argparse.Namespace, names_skipped: bool = True) -> Iterator[CommandAnalysis]:
    """An analysis that uses every core."""
    with ThreadPoolExecutor(min(cpu_count() or 1, 8)) as executor, progress_bar() as progress:
        analysis = CommandAnalysis(
            options.paths,
            mask=options.mask,
            regions=options.regions,
            design=options.design,
            executor=executor,
            progress=progress,
            **given_options(options, options_of(Settings)),
        )
        yield analysis
        if not names_skipped:
            return
        with analysis.runner.running():
            study, unusable = analysis.study, skipped(analysis.study.batch)
    if study.settings.orders[0] < 0 and study.settings.estimator == "coefficients":
        tell("negative orders are left out of τ_p: they need --estimator leaders")
    for entry in (one for one in study.entries if one.sample in unusable):
        tell(f"skipped {Path(entry.image.path).parent / entry.name}: {unusable[entry.sample]}")
    print(f"Wrote {printable(str(options.out))}: {counted(sum(one not in unusable for one in study.samples))}")
