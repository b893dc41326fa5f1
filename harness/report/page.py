"""A report's contents as one HTML page, which needs no network and runs no script."""

import re
from base64 import b64encode
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from .. import __version__
from ..notices import printable
from .contents import Contents
from .figures import Figure
from .latex import as_latex
from .sheet import Score, Table, as_csv, as_markdown, shown

TABLE_FORMATS = {"tex": as_latex, "md": as_markdown, "csv": as_csv}
# In digits: what A4 has room for, and what a phone has.
_PAGE_WIDTH, _PHONE_WIDTH = 96, 56


def render_page(contents: Contents, title: str, left_out: int, from_study: bool) -> bytes:
    templates = Environment(
        loader=PackageLoader("harness.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.tests |= {
        "score": lambda cell: isinstance(cell, Score),
        "table": lambda item: isinstance(item, Table),
        "too_wide_for_a_phone": lambda table: sum(table.widths(True)) > _PHONE_WIDTH,
        "roomy": lambda table: sum(table.widths(False)) <= _PAGE_WIDTH,
    }
    templates.filters |= {
        "shown": shown,
        "blocks": lambda table: table.blocks(_PAGE_WIDTH),
        "inline": _inline,
        "breakable": lambda name: escape(printable(name)).replace("_", Markup("_<wbr>")),
        "prose": _prose,
        "table_address": _table_address,
        "svg_address": _svg_address,
    }
    page = templates.get_template("report.html.jinja").render(
        contents=contents,
        layout=contents.layout,
        title=title,
        left_out=left_out,
        from_study=from_study,
        version=__version__,
    )
    return page.encode()


def _prose(sentence: str) -> Markup:
    """No line may end inside a score or its interval."""
    number = r"-?\d+\.\d+"
    text = str(escape(printable(sentence)))
    return Markup(
        re.sub(rf"\[{number}, {number}\]|{number}", r'<span class="n">\g<0></span>', text)
    )


def _inline(figure: Figure) -> Markup:
    body = figure.files["svg"].decode().partition("<svg")[2]
    # Matplotlib numbers its groups from 1 in every figure, and a page must not repeat an id.
    body = re.sub(r'<g id="[^"]*"', "<g", re.sub(r"\s*\n\s*", " ", body))
    return Markup('<svg role="img" aria-label="{}"').format(printable(figure.title)) + Markup(body)


def _table_address(table: Table, kind: str) -> Markup:
    text = quote(TABLE_FORMATS[kind](table), safe=" ,[]{}|:\\=()")
    return Markup(f"data:text/{'csv' if kind == 'csv' else 'plain'};charset=utf-8,{text}")


def _svg_address(figure: Figure) -> Markup:
    return Markup(f"data:image/svg+xml;base64,{b64encode(figure.files['svg']).decode()}")
