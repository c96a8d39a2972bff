"""Whether a weighted graph can be split by cutting little (Nagamochi and Ibaraki 1992)."""

import heapq
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from reportlib.stats.arrays import Floats, Ints

Edge = tuple[int, int, float]  # two nodes and a positive weight
Graph = dict[int, dict[int, float]]


def light_cut(starts: Ints, ends: Ints, weights: Floats, limit: float) -> tuple[Ints, Ints] | None:
    """Two sides of a connected part of the graph that are joined by less than `limit`, if there are any."""
    lowest = min(starts.min(), ends.min())
    starts, ends, is_heavy = starts - lowest, ends - lowest, weights >= limit
    # No light cut parts the ends of a heavy edge. Merging those leaves few nodes of a large graph.
    roots = _components(starts[is_heavy], ends[is_heavy], max(starts.max(), ends.max()) + 1)
    is_left = (roots[starts] != roots[ends]) & (weights > 0)
    edges = zip(roots[starts[is_left]].tolist(), roots[ends[is_left]].tolist(), weights[is_left].tolist(), strict=True)
    cut = _light_cut(edges, limit)
    if cut is None:
        return None
    first, second = (np.flatnonzero(np.isin(roots, list(side))) + lowest for side in cut)
    return first, second


def _components(starts: Ints, ends: Ints, nodes: int) -> Ints:
    """For each node, the lowest one that these edges connect it with."""
    roots = np.arange(nodes)
    while (roots[starts] != roots[ends]).any():
        lower = np.minimum(roots[starts], roots[ends])
        np.minimum.at(roots, starts, lower)
        np.minimum.at(roots, ends, lower)
        roots = roots[roots]
    return roots


def _light_cut(edges: Iterable[Edge], limit: float) -> tuple[set[int], set[int]] | None:
    graph = _graph(edges)
    members = {node: {node} for node in graph}
    while graph:
        lightest = min(graph, key=lambda node: sum(graph[node].values()))
        if sum(graph[lightest].values()) < limit:
            others = _connected(graph, lightest) - {lightest}
            return members[lightest], {member for node in others for member in members[node]}
        merged_into = _inseparable(graph, limit)
        for node, root in merged_into.items():
            if node != root:
                members[root] |= members.pop(node)
        graph = _graph(
            (merged_into[node], merged_into[other], weight)
            for node, neighbours in graph.items()
            for other, weight in neighbours.items()
            if node < other
        )
    return None


def _graph(edges: Iterable[Edge]) -> Graph:
    graph: Graph = defaultdict(lambda: defaultdict(float))
    for node, other, weight in edges:
        if node != other:
            graph[node][other] += weight
            graph[other][node] += weight
    return graph


def _connected(graph: Graph, start: int) -> set[int]:
    reached, waiting = {start}, [start]
    while waiting:
        new = graph[waiting.pop()].keys() - reached
        reached |= new
        waiting += new
    return reached


def _inseparable(graph: Graph, limit: float) -> dict[int, int]:
    """For each node, one that stands for all those from which no cut under `limit` can part it.

    Nodes are visited by how strongly they are attached to those visited before. No cut between the ends of an edge is
    lighter than the attachment that the edge brings its later end to.
    """
    links: list[Edge] = []
    attachment = dict.fromkeys(graph, 0.0)  # of the nodes that are still to be visited
    queue = [(0.0, node) for node in sorted(graph)]
    while queue:
        _, node = heapq.heappop(queue)
        if attachment.pop(node, None) is None:
            continue
        for other in graph[node].keys() & attachment.keys():
            attachment[other] += graph[node][other]
            heapq.heappush(queue, (-attachment[other], other))
            if attachment[other] >= limit:
                links.append((node, other, 1))
    linked = _graph(links)
    merged_into: dict[int, int] = {}
    for node in graph:
        if node not in merged_into:
            merged_into |= dict.fromkeys(_connected(linked, node), node)
    return merged_into
