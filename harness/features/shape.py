"""Summaries of a cascade's edges."""

import numpy as np

from .batch import Batch, Columns, log
from .lineage import Lineage


def shape_columns(batch: Batch, tree: Lineage) -> Columns:
    yield from _whole_graph(batch)
    for name, per_node in _links(batch):
        yield from batch.moments(name, per_node)
    yield from _whole_tree(batch, tree)
    yield from _generations(batch, tree)


def _whole_graph(batch: Batch) -> Columns:
    sizes, retweeter = batch.sizes, 1.0 - batch.is_author
    follows = batch.total(batch.following)
    peer_follows = batch.total(batch.follows @ retweeter * retweeter)
    mutual_peer_follows = batch.total(batch.mutual @ retweeter * retweeter)
    component_size = np.bincount(batch.component)[batch.component]
    yield "size", np.log2(sizes)
    # Collection caps a cascade's size; how far one falls short of the cap is lost in a logarithm.
    yield "nodes", sizes.astype(float)
    yield "follows", log(follows)
    yield "follows_per_node", np.log2((1 + follows) / sizes)
    yield "peer_follows_per_node", np.log2((1 + peer_follows) / sizes)
    yield "root_density", np.sqrt(follows) / sizes
    # Shrunk, so that one mutual pair does not look like a wholly mutual community.
    yield "reciprocity", (batch.total(batch.mutuals) + 0.5) / (follows + 2)
    yield "peer_reciprocity", (mutual_peer_follows + 0.5) / (peer_follows + 2)
    yield "peers_linked", batch.share((batch.follows @ retweeter + retweeter @ batch.follows) > 0)
    yield "components_per_node", batch.total(1 / component_size) / sizes
    yield "largest_component", batch.largest(component_size) / sizes
    yield "depth", log(batch.largest(np.nan_to_num(batch.depth, posinf=0)))


def _links(batch: Batch) -> Columns:
    following, followed = batch.following, batch.followed
    author = batch.is_author.astype(float)
    yield "following", log(following)
    yield "followed", log(followed)
    yield "mutual", log(batch.mutuals)
    yield "follows_author", batch.follows @ author
    yield "followed_by_author", batch.follows.T @ author
    yield "isolated", (following + followed == 0).astype(float)
    yield "reached", np.isfinite(batch.depth).astype(float)
    yield "nearness", 1 / np.maximum(batch.depth, 1)
    yield "parents", log(batch.spread.sum(axis=0))
    yield "children", log(batch.spread.sum(axis=1))


def _whole_tree(batch: Batch, tree: Lineage) -> Columns:
    sizes, audience = batch.sizes, batch.audience_sizes
    # The edge above a node lies on the path between each node under it and each other node.
    under = tree.subtree_sizes
    distances = 2 * batch.total(under * (sizes[batch.owner] - under))
    # Goel et al.'s structural virality: the mean distance between two posts.
    yield "virality", np.log2(np.maximum(distances / (sizes * audience), 1))
    generation = batch.authors[batch.owner] + tree.depth.astype(np.int64)
    yield "breadth", batch.largest(np.bincount(generation)[generation]) / sizes
    yield "concentration", np.log2((1 + batch.total(tree.children**2)) / audience**2)
    hub = batch.largest(tree.children * ~batch.is_author)
    yield "hub", log(hub)
    yield "hub_share", hub / audience
    yield "largest_branch", batch.largest(under * ~batch.is_author) / audience


def _generations(batch: Batch, tree: Lineage) -> Columns:
    for name, members in (
        ("first", tree.is_direct),
        ("second", tree.depth == 2),
        ("later", tree.depth > 2),
    ):
        yield f"{name}_generation", log(batch.total(members))
        yield f"{name}_generation_share", batch.share(members)
        yield f"{name}_generation_passed_on", batch.share(tree.is_passed_on, members)
    yield "passed_on", batch.share(tree.is_passed_on)
    yield "only_children", batch.share(tree.children == 1, tree.is_passed_on)
    yield from batch.mean_and_deviation("generation", log(tree.depth))
    yield from batch.mean_and_deviation("branch", np.log2(tree.subtree_sizes), tree.is_direct)
    yield from batch.mean_and_deviation("brood", log(tree.children), tree.is_passed_on)
    for name, members in ("indirect", tree.is_indirect), ("passed_on", tree.is_passed_on):
        yield from batch.mean_and_deviation(f"{name}_progress", batch.progress, members)
        yield from batch.trend(name, members)
