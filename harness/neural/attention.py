"""Graph attention's softmax and weighted sum over related pairs, with no table of messages.

Pairs are sorted by target: node i has those from `starts[i]` up to `starts[i + 1]`. A pair's score
is the leaky ReLU of three terms, one each for its target, its source and its kind.
"""

import numpy as np

from ..features.compiling import kernel
from .graphs import Rows, Singles

_LEAK = np.float32(0.2)


@kernel(fastmath={"contract"})
def attend(
    out: Singles,
    messages: Singles,
    node_terms: Singles,
    kind_terms: Singles,
    starts: Rows,
    sources: Rows,
    kinds: Rows,
) -> Singles:
    """out = each node's weighted mean of its sources' messages. Returns each pair's weight."""
    weights = np.empty(len(sources), np.float32)
    for node in range(len(out)):
        pairs = range(starts[node], starts[node + 1])
        highest, total = np.float32(-np.inf), 0.0
        for pair in pairs:
            term = node_terms[node, 0] + node_terms[sources[pair], 1] + kind_terms[kinds[pair]]
            weights[pair] = max(term, _LEAK * term)
            highest = max(highest, weights[pair])
        for pair in pairs:
            weights[pair] = np.exp(weights[pair] - highest)
            total += weights[pair]
        for channel in range(out.shape[1]):
            out[node, channel] = 0
        for pair in pairs:
            weights[pair] /= total
            source, weight = np.uint32(sources[pair]), weights[pair]
            for channel in range(out.shape[1]):
                out[node, channel] += weight * messages[source, channel]
    return weights


@kernel(fastmath={"contract", "reassoc"})
def attend_back(
    out: Singles,
    gradient: Singles,
    weights: Singles,
    messages: Singles,
    node_terms: Singles,
    kind_terms: Singles,
    starts: Rows,
    sources: Rows,
    kinds: Rows,
) -> tuple[Singles, Singles]:
    """out = the gradient of `attend` by its messages. Returns those by its two kinds of term."""
    out[:] = 0
    by_node, by_kind = np.zeros_like(node_terms), np.zeros(len(kind_terms))
    by_weight = np.empty_like(weights)
    for node in range(len(out)):
        pairs = range(starts[node], starts[node + 1])
        mean = np.float32(0)
        for pair in pairs:
            source, weight, product = np.uint32(sources[pair]), weights[pair], np.float32(0)
            for channel in range(out.shape[1]):
                product += gradient[node, channel] * messages[source, channel]
            for channel in range(out.shape[1]):
                out[source, channel] += weight * gradient[node, channel]
            by_weight[pair] = product
            mean += weight * product
        for pair in pairs:
            term = node_terms[node, 0] + node_terms[sources[pair], 1] + kind_terms[kinds[pair]]
            by_score = weights[pair] * (by_weight[pair] - mean)
            by_term = by_score if term > 0 else _LEAK * by_score
            by_node[node, 0] += by_term
            by_node[sources[pair], 1] += by_term
            by_kind[kinds[pair]] += by_term
    return by_node, by_kind.astype(np.float32)
