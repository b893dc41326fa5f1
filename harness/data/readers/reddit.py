"""Reddit's exports, which name a comment `abc` as `t1_abc` and a submission `xyz` as `t3_xyz`."""

import pyarrow.compute as pc

from .. import tables
from ..reading import Reading
from ..tables.header import spelling
from ..tables.table import as_mask, only_bytes

_KIND = "^t[13]_"
_FULL_NAME = r"t[13]_[0-9a-z]+"


def in_plain_terms(
    posts: tables.Table, labels: tables.Table | None, reading: Reading
) -> tuple[tables.Table, tables.Table | None]:
    """With each id in one spelling, and the submission as the cascade. Other tables are kept."""
    has_kinds = _has_kinds(posts["parent"])
    links = [place for place, name in enumerate(posts.headings) if spelling(name) == "link_id"]
    has_links = bool(links) and (has_kinds or _are_sources(posts.column(links[0]), posts))
    if not (has_kinds or has_links):
        return posts, labels
    if has_links and "cascade" not in posts and "cascade" not in reading.columns:
        posts = posts.taking(cascade=links[0])
    if not _has_kinds(posts["post"]):
        posts = _without_kinds(posts, "parent", "cascade")
        labels = labels and _without_kinds(labels, "cascade")
    if "cascade" in posts:
        # A submission's own row has no link.
        is_submission = tables.is_missing(posts["parent"]) & tables.is_missing(posts["cascade"])
        cascades = pc.if_else(is_submission, posts["post"].text(), posts["cascade"].text())
        posts = posts.with_cells("cascade", cascades)
    return posts, labels


def _has_kinds(ids: tables.Column) -> bool:
    if not ids.is_text or only_bytes(ids.cells, "0", "9"):
        return False
    return bool(tables.matches(ids.cells, _FULL_NAME).any())


def _are_sources(links: tables.Column, posts: tables.Table) -> bool:
    """Whether each link is the source of its row's cascade. Elsewhere, link_id may mean an edge."""
    sources, parents = pc.replace_substring_regex(links.text(), _KIND, ""), posts["parent"].text()
    is_answer = ~tables.is_missing(posts["parent"])
    names_another = ~tables.is_missing(links) & as_mask(pc.not_equal(sources, posts["post"].text()))
    if (names_another & ~is_answer).any():
        return False
    if (is_answer & (tables.positions(posts["post"].text(), sources) >= 0)).any():
        return False
    answers_source = is_answer & (tables.positions(parents, sources) >= 0)
    return bool(pc.all(pc.equal(sources, parents).filter(answers_source)).as_py())


def _without_kinds(table: tables.Table, *names: str) -> tables.Table:
    for name in filter(table.__contains__, names):
        table = table.with_cells(name, pc.replace_substring_regex(table[name].text(), _KIND, ""))
    return table
