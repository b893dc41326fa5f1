"""Tables as LaTeX that needs no package, and fits the page of a plain article."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from math import ceil

from ..notices import printable
from .sheet import COLUMN_GAP, Cell, Score, Table, shown, text_width

# In lines of \footnotesize, and in its digits, which are half an em wide.
_PAGE_WIDTH, _COLUMN_WIDTH, _PAGE_LINES = 77, 50, 44
_CAPTION_WIDTH = 75
_LONGEST_WORD = 24

_SYMBOLS = (
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {bracket: f"{{{bracket}}}" for bracket in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "†": r"$\dagger$",
        "‡": r"$\ddagger$",
    }
)
# What LaTeX itself can set from UTF-8, in its oldest font encoding.
_PLAIN = "ßæÆœŒøØłŁ\u0131¡¿\u2013—\u2018\u2019“”…°±\u00d7µ§©€£²³½→"
_ACCENTS = {
    unicodedata.lookup(f"COMBINING {name}"): command
    for name, command in {
        "GRAVE ACCENT": "`",
        "ACUTE ACCENT": "'",
        "CIRCUMFLEX ACCENT": "^",
        "TILDE": "~",
        "MACRON": "=",
        "BREVE": "u",
        "DOT ABOVE": ".",
        "DOT BELOW": "d",
        "DIAERESIS": '"',
        "RING ABOVE": "r",
        "DOUBLE ACUTE ACCENT": "H",
        "CARON": "v",
        "CEDILLA": "c",
    }.items()
}
_GREEK = re.compile(
    r"GREEK (?:SMALL LETTER (?!OMICRON)(\w+)|CAPITAL LETTER "
    r"(GAMMA|DELTA|THETA|LAMDA|XI|PI|SIGMA|UPSILON|PHI|PSI|OMEGA))"
)
_OTHER_LETTER = r"""% A letter if the font has it, which takes XeLaTeX or LuaLaTeX, or its code.
\providecommand{\unicodeletter}[2]{%
  \ifdefined\Umathchar\iffontchar\font"#2 #1\else[U+#2]\fi\else[U+#2]\fi}
"""


def _letter(letter: str) -> str:
    if letter in _SYMBOLS:
        return _SYMBOLS[letter]
    if letter.isascii() or letter in _PLAIN:
        return letter
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    if "\u0391" <= letter <= "ω" and (greek := _GREEK.fullmatch(unicodedata.name(letter, ""))):
        name = greek[1].lower() if greek[1] else greek[2].capitalize()
        return f"$\\{name.replace('amda', 'ambda')}$"
    return rf"\unicodeletter{{{letter}}}{{{ord(letter):04X}}}"


def _width(text: str) -> float:
    if text.isascii() and text.isprintable():
        return text_width(text)
    text = printable(text)
    coded = sum(not each.isascii() and "unicodeletter" in _letter(each) for each in text)
    return text_width(text) + 8 * coded


def escape(text: str) -> str:
    """A word too long for a narrow column may break anywhere."""
    words = (
        (r"\allowbreak{}" if _width(word) > _LONGEST_WORD else "").join(map(_letter, word))
        for word in unicodedata.normalize("NFC", printable(text)).split(" ")
    )
    return re.sub(r"-(?=-)", "-{}", " ".join(words))


def _wrapped(text: str, width: float, centred: bool) -> str:
    if _width(text) <= width:
        return escape(text)
    words = (
        r"\allowbreak{}".join(map(escape, word)) if _width(word) > width else escape(word)
        for word in unicodedata.normalize("NFC", text).split(" ")
    )
    side = r"\centering" if centred else r"\raggedright"
    return rf"\parbox[t]{{{width / 2:.1f}em}}{{{side} {' '.join(words)}\strut}}"


def _cell(cell: Cell, width: float, side: str, stacked: bool) -> str:
    if not isinstance(cell, Score):
        return _wrapped(shown(cell), width, centred=side == "c")
    value, interval = (text.replace("-", "$-$") for text in (cell.value, cell.interval))
    value = rf"\textbf{{{value}}}" if cell.bold else value
    value += rf"\textsuperscript{{{escape(cell.mark)}}}" if cell.mark else ""
    if stacked:
        return rf"\begin{{tabular}}[t]{{@{{}}c@{{}}}}{value} \\{{}}{interval}\end{{tabular}}"
    return f"{value} {interval}"


def _lines(row: Sequence[Cell], widths: list[float], stacked: bool) -> int:
    def lines(cell: Cell, width: float) -> int:
        if isinstance(cell, Score):
            return 1 + stacked
        # Lines that end at a space are not full.
        return 1 if (needed := _width(shown(cell))) <= width else ceil(1.3 * needed / width)

    return max(map(lines, row, widths))


def _column_widths(table: Table, stacked: bool) -> list[float]:
    """What the page has to spare goes to the columns whose words would wrap, in equal shares."""
    least = [width - COLUMN_GAP for width in table.widths(stacked, _width)]
    widths = [0.0] * len(least) if table.is_text else least
    wanted = [
        max(_width(shown(cell)) for cell in (name, *table.column(n)) if not isinstance(cell, Score))
        for n, name in enumerate(table.header)
    ]
    modest_first = sorted(range(len(widths)), key=lambda place: wanted[place] - widths[place])
    for served, place in enumerate(modest_first):
        spare = _PAGE_WIDTH - sum(widths) - COLUMN_GAP * len(widths)
        share = spare / (len(widths) - served)
        widths[place] = max(widths[place], min(wanted[place], widths[place] + share))
    return widths


def _tabulars(table: Table, first_lines: int) -> Iterator[tuple[str, float]]:
    """Each with its width. Rows that do not fit one page go on in the next."""
    stacked = sum(table.widths(False, _width)) > _PAGE_WIDTH
    widths = _column_widths(table, stacked)
    sides = "".join("l" if table.holds_text(place) else "c" for place in range(len(widths)))

    def line(row: Sequence[Cell]) -> str:
        cells = (_cell(*each, stacked) for each in zip(row, widths, sides, strict=True))
        return " & ".join(cells) + r" \\"

    heading = _lines(table.header, widths, stacked)
    pages: list[list[str]] = [[]]
    left = first_lines - heading
    for row in table.rows:
        if (needed := _lines(row, widths, stacked)) > left and pages[-1]:
            pages.append([])
            left = _PAGE_LINES - heading
        pages[-1].append(line(row))
        left -= needed
    for rows in pages:
        body = [r"\hline", line(table.header), r"\hline", *rows, r"\hline"]
        text = "\n".join([rf"\begin{{tabular}}{{{sides}}}", *body, r"\end{tabular}"])
        yield text, sum(widths) + COLUMN_GAP * len(widths)


def as_latex(table: Table) -> str:
    """One float, or several where the table is too wide or too long for a page."""
    caption = table.caption
    # A caption is set larger than the table.
    caption_lines = ceil(1.5 * _width(caption) / _CAPTION_WIDTH)
    after = ""
    if caption_lines > _PAGE_LINES // 2:
        caption, caption_lines, after = f"{table.title}.", 4, escape(table.explanation) + "\n"
    floats: list[str] = []
    ways = [table, table.turned()] if table.columns_are else [table]
    for block in min((way.blocks(_PAGE_WIDTH, _width) for way in ways), key=len):
        for tabular, width in _tabulars(block, _PAGE_LINES - caption_lines):
            kind = "table" if width <= _COLUMN_WIDTH else "table*"
            name = table.name.encode("ascii", "backslashreplace").decode()
            name = name.replace("\\", "")
            title = table.title + ", continued" * bool(floats)
            words = f"{title}." if floats else caption
            # A line of the list of tables cannot be justified inside one long word.
            short = re.sub(rf"(\S{{{_LONGEST_WORD}}})\S{{2,}}", r"\1…", title)
            lines = [
                rf"\begin{{{kind}}}[tp]",
                r"\centering",
                rf"\caption[{{{escape(short)}}}]{{{escape(words)}}}"
                + ("" if floats else rf"\label{{tab:{name}}}"),
                r"\smallskip\footnotesize\setlength{\tabcolsep}{0.5em}",
                r"\renewcommand{\arraystretch}{1.15}",
                tabular,
                rf"\end{{{kind}}}",
            ]
            floats.append("\n".join(lines) + "\n")
    text = "\n".join([*floats, after]).rstrip() + "\n"
    return _OTHER_LETTER + text if r"\unicodeletter" in text else text
