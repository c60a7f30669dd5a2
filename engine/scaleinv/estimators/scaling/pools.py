"""Which small regions share one scaling function."""

from collections import defaultdict

from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Batch
from scaleinv.compute.summaries import Pass, Summaries, summaries
from scaleinv.compute.units import unit_of
from scaleinv.compute.worker import Task
from scaleinv.maths.exponents.pooling import pooled


def with_pools(batch: Batch, task: Task) -> Summaries:
    """The samples' measurements, where the small regions of one image, unit and group each have that of them all."""
    own = summaries(batch, "Exponents", task)
    return (batch.samples.has_regions and _with_pools(batch, task)) or own


@remembered
def _with_pools(batch: Batch, task: Task) -> Summaries | None:
    own, pools = summaries(batch, "Exponents", task), defaultdict(list)
    for sample, pixels, one in zip(own.samples, own.fingerprints, own.values, strict=True):
        if sample.region and one.part:
            pools[sample.image, unit_of(batch, sample), batch.region_groups.get(sample)].append((sample, pixels, one))
    if not (shared := [members for members in pools.values() if len(members) > 1]):
        return None
    found = dict(own.source.found)
    for members in shared:
        tick()
        for (sample, pixels, _), one in zip(members, pooled([one for *_, one in members]), strict=True):
            found[sample.identity] = pixels, one
    return Summaries(own.samples, Pass(found))
