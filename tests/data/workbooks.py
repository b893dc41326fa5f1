"""The least that makes an .xlsx file."""

import io
import zipfile
from datetime import datetime, timedelta
from xml.sax.saxutils import escape

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'
DATE_STYLE = '<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/></cellXfs>'


def cell(value):
    if isinstance(value, datetime):
        return f'<c s="1"><v>{(value - datetime(1899, 12, 30)) / timedelta(days=1)}</v></c>'
    if isinstance(value, timedelta):
        return f'<c s="2"><v>{value / timedelta(days=1)}</v></c>'
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f"<c><v>{value}</v></c>"


def workbook(merged=None, **sheets):
    """Each sheet is a list of rows of text, numbers and dates. `merged` is like "B2:B3"."""
    merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""
    listed = "".join(f'<sheet name="{s}" sheetId="1" r:id="{s}"/>' for s in sheets)
    links = "".join(
        f'<Relationship Id="{s}" Type="{LINKS}/worksheet" Target="worksheets/{s}.xml"/>'
        for s in sheets
    )
    files = {
        "_rels/.rels": f'<Relationships {PACKAGE}><Relationship Id="a" '
        f'Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{LINKS}">'
        f"<sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships {PACKAGE}>{links}</Relationships>",
        "xl/styles.xml": f"<styleSheet {MAIN}>{DATE_STYLE}</styleSheet>",
    }
    for name, rows in sheets.items():
        body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        files[f"xl/worksheets/{name}.xml"] = (
            f"<worksheet {MAIN}><sheetData>{body}</sheetData>{merges}</worksheet>"
        )
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()
