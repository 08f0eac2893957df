"""PageRank."""

import dataclasses
from ctypes import POINTER, byref, c_bool, c_double, c_int64, c_void_p

from numpy.typing import ArrayLike

from ._arrays import AnyMatrix, Sparse, Vector, describe, vector_argument, view
from ._library import Struct, constructor, fallible, fields
from ._options import OptionValue
from ._queue import Queue
from ._result import copy_progress
from ._watch import Watch, warn


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Ranking:
    scores: Vector
    """One for each node; they sum to 1."""
    converged: bool
    iterations: int
    residual: float
    """The 1-norm of the last iteration's change."""
    seconds: float
    backend: str


class _Ranking(Struct):
    c_name = "cantle_ranking"
    _fields_ = fields(
        (c_int64, "nodes edges"),
        (c_void_p, "scores in_degree out_degree"),
        (c_int64, "iterations"),
        (c_double, "residual"),
        (c_bool, "converged interrupted"),
        (c_double, "seconds"),
    )


_create = constructor("pagerank_create", "pagerank_destroy", c_void_p, POINTER(Sparse), c_void_p)
_personalize = fallible("pagerank_personalize", c_void_p, c_void_p)
_run = fallible("pagerank_run", c_void_p, c_double, c_double, c_int64, POINTER(POINTER(_Ranking)))


def pagerank(
    edges: AnyMatrix,
    *,
    damping: float = 0.85,
    personalization: ArrayLike | None = None,
    weighted: bool = True,
    tol: float = 1e-6,
    iteration_limit: int = 500,
    **options: OptionValue,
) -> Ranking:
    """Ranks the nodes of a graph whose entry `edges[u, v]` is the weight of the edge from u to v.

    Without `weighted`, each stored entry counts as 1. A teleport, or a step from a node with no out-edge, lands in
    proportion to `personalization`. It iterates until the scores change by less than `tol` in the 1-norm.
    """
    graph = describe(edges, "edges")
    if not weighted:
        graph.values = None
    weights = vector_argument(personalization, graph.rows, "personalization")
    queue, watch, ranking = Queue(options), Watch(options), POINTER(_Ranking)()

    def show(address: int) -> None:
        now = copy_progress(address)
        watch.console.status = f"PageRank: iteration {now.iterations}, residual {now.primal_residual:.1e}"

    watch.on("progress", show)
    with watch.running():
        ranker = _create(queue, graph, watch, needs=queue)
        if weights is not None:
            _personalize(ranker, weights)
        _run(ranker, damping, tol, int(iteration_limit), byref(ranking))
    found = ranking.contents
    if tol > 0 and not found.converged:
        warn(f"PageRank's residual is {found.residual:.1e} after {found.iterations} iterations, above tol")
    return Ranking(
        scores=view(found.scores, found.nodes).copy(),
        converged=found.converged,
        iterations=found.iterations,
        residual=found.residual,
        seconds=found.seconds,
        backend=queue.info.backend,
    )
