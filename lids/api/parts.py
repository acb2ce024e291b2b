"""`lids.write_parts`."""

from typing import TYPE_CHECKING, Unpack

from ..tables.location import PathLike

if TYPE_CHECKING:
    from ..ingest.report import Report
    from ..tables.options import ReadOptions


def write_parts(
    *paths: PathLike,
    to: PathLike,
    jobs: int | None = None,
    spark: str | None = None,
    timeout: float | None = None,
    progress: bool = True,
    models: PathLike | None = None,
    spacy_pipeline: str | None = None,
    label_threshold: float | None = None,
    content_threshold: float | None = None,
    overlap_threshold: float | None = None,
    **reading: "Unpack[ReadOptions]",
) -> "Report":
    """Describe sources as gzipped N-Quads files, for a SPARQL server of your own. No graph is kept.

    The workers write the parts, and the listing of notebooks stays on disk, so there may be
    millions. Run again on the same files, it goes on where it was interrupted.

    Parameters
    ----------
    *paths : path or URL
    to : path or URL
        An empty folder, or a prefix in an object store.
    jobs, spark, timeout, progress, models, spacy_pipeline : optional
    label_threshold, content_threshold, overlap_threshold : float, optional
    **reading
        As in `KnowledgeGraph.ingest`.

    Examples
    --------
    >>> write_parts("s3://lake/code", to="s3://lake/parts", spark="yarn")  # doctest: +SKIP
    """
    from ..errors import LidsError
    from ..ingest import parts
    from ..ingest.dispatch import DEFAULT_TIMEOUT
    from ..ingest.options import Options
    from ..ingest.sources import check_paths
    from ..tables.sources import to_place

    if not paths:
        raise LidsError("Give the path or URL of what to describe.")
    return parts.write_parts(
        check_paths(paths),
        to_place(to).absolute(),
        Options(jobs, spark, timeout or DEFAULT_TIMEOUT, progress),
        reading,
        models=models,
        spacy_pipeline=spacy_pipeline,
        label_threshold=label_threshold,
        content_threshold=content_threshold,
        overlap_threshold=overlap_threshold,
    )
