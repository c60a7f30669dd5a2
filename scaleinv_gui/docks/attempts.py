"""A panel's figure as a job makes it: from a few images first, and then from all."""

from dataclasses import replace
from functools import partial
from typing import Any

from scaleinv.compute.provisional import sharpening
from scaleinv.compute.runner import watching
from scaleinv.compute.study import Study
from scaleinv.estimators.learning import ideal_edge
from scaleinv.features.contract import Panel
from scaleinv.figures.description import Figure
from scaleinv.maths.wavelets.family import Mother
from scaleinv.model.document import Controls
from scaleinv_gui.canvas.raster import Drawing, prepare
from scaleinv_gui.state.jobs import Job


class Attempts:
    def __init__(
        self, panel: Panel[Any], study: Study, controls: Controls, last: Drawing | None, psi: Mother | None
    ) -> None:
        """`psi` is the last wavelet learnt, which stands in for the new one."""
        self._panel, self._study, self._controls, self._last, self._psi = panel, study, controls, last, psi
        self._own_previews = False

    def made(self, job: Job) -> Drawing:
        def own(figure: Figure) -> None:
            self._own_previews = True
            job.preview(self._prepared(figure))

        with watching(Figure, own), sharpening(self._study, partial(self._provisional, job)):
            drawing = self._prepared(self._panel.figure(self._study, self._controls))
        return replace(drawing, offer=self._panel.offer(self._study))

    def _provisional(self, job: Job, part: Study) -> None:
        def offer(figure: Figure) -> None:
            share = f"{len(part.entries):,} of {len(self._study.entries):,} images"
            job.preview(replace(self._prepared(figure), share=share))

        if self._panel.whole_set and not self._own_previews:
            held = self._psi if self._psi and self._psi.size == part.size else ideal_edge(part.size)
            with watching(Figure, offer):
                offer(self._panel.figure(replace(part, held=held, pins=()), self._controls))

    def _prepared(self, figure: Figure) -> Drawing:
        self._last = prepare(figure, self._last)
        return self._last
