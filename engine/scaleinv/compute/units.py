"""Which samples are independent of each other. Every interval and test resamples these units."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from scaleinv.compute.passes import fingerprint, identified
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch
from scaleinv.compute.summaries import Summaries, summaries
from scaleinv.model.recordings import Member
from scaleinv.model.sample import Sample

T = TypeVar("T")
Unit = tuple[str, str]  # what kind of thing it is, and which


def unit_of(batch: Batch, sample: Sample) -> Unit:
    """Its subject, or else its recording."""
    if batch.subjects and (subject := batch.subjects.get(sample)):
        return "subject", subject
    return ("sample", sample.identity) if batch.apart else recording_of(batch, sample)


def recording_of(batch: Batch, sample: Sample) -> Unit:
    """Its DICOM series or its film, or else its file. All of one recording went through the same instrument."""
    image = sample.image
    if image.made_from:
        return "image", f"{image.kind} {image.path}"
    member = _member(batch, sample)
    return (member.kind, member.recording) if member else ("file", image.path)


def places_of(batch: Batch, sample: Sample) -> dict[str, int]:
    """Its page, frame and slice, whether they lie in one file or in several. A file's own come first."""
    member = _member(batch, sample)
    return (member.places if member else {}) | sample.image.places


def _member(batch: Batch, sample: Sample) -> Member | None:
    return batch.samples.in_series.get(sample.image.path) or batch.filmed.in_films.get(sample.image.path)


def by_unit(
    batch: Batch, what: str, function: Callable[..., T], *arguments: Any, bulky: bool = False
) -> Iterator[tuple[Sample, int, T]]:
    """As `each`, with the number of each sample's unit, and without the copies of an earlier sample."""
    numbers: dict[Unit, int] = {}
    seen = set()
    for sample, pixels, summary in identified(batch, what, function, *arguments, bulky=bulky):
        if pixels not in seen:
            seen.add(pixels)
            yield sample, numbers.setdefault(unit_of(batch, sample), len(numbers)), summary


@remembered
def unit_numbers(batch: Batch) -> dict[Sample, int]:
    """Of the samples that count. After any other pass, this reads nothing."""
    return unit_numbers_among(batch, summaries(batch, "Reading", (fingerprint,)))


def unit_numbers_among(batch: Batch, read: Summaries) -> dict[Sample, int]:
    """The same, from any summaries of the batch."""
    first: dict[int, Sample] = {}
    for sample, pixels in zip(read.samples, read.fingerprints, strict=True):
        first.setdefault(pixels, sample)
    numbers: dict[Unit, int] = {}
    return {sample: numbers.setdefault(unit_of(batch, sample), len(numbers)) for sample in first.values()}


@remembered
def originals(batch: Batch) -> dict[Sample, Sample]:
    """For each usable sample, the first one with the same pixels, which is usually itself."""
    first: dict[int, Sample] = {}
    return {sample: first.setdefault(pixels, sample) for sample, pixels, _ in identified(batch, "Reading", fingerprint)}
