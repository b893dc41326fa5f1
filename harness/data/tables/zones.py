"""Time zones by their abbreviations, as in `2020-03-04 14:05 CET`."""

import pyarrow as pa
import pyarrow.compute as pc

from .table import Column

# Each has one meaning in the IANA database. CST, CDT, IST and PST have several.
OFFSETS = {
    name: offset
    for offset, names in {
        "-1000": "HST",
        "-0900": "AKST",
        "-0800": "AKDT",
        "-0700": "PDT MST",
        "-0600": "MDT",
        "-0500": "EST",
        "-0400": "EDT",
        "+0000": "UTC GMT WET",
        "+0100": "CET WEST BST WAT",
        "+0200": "CEST EET SAST CAT",
        "+0300": "EEST EAT",
        "+0500": "PKT",
        "+0700": "WIB",
        "+0800": "HKT AWST",
        "+0900": "JST",
        "+0930": "ACST",
        "+1000": "AEST",
        "+1030": "ACDT",
        "+1100": "AEDT",
        "+1200": "NZST",
        "+1300": "NZDT",
    }.items()
    for name in names.split()
}
_ABBREVIATION = r":\d\d.*?\b(?P<zone>[A-Z]{3,5})\b"


def with_offsets(dates: Column, text: pa.Array) -> pa.Array:
    """`text` is the dates in a tidier spelling."""
    zones = pc.struct_field(pc.extract_regex(text, _ABBREVIATION), "zone")
    names = zones.drop_null().unique().to_pylist()
    # Beside its summer time, PST is the Pacific's and not the Philippines'.
    offsets = OFFSETS | ({"PST": "-0800"} if "PDT" in names else {})
    for name in names:
        if name not in offsets:
            dates.refuse(
                pc.equal(zones, name),
                f"{{name}} {{cell!r}} has the time zone {name}, which is unknown or has several "
                "meanings; write its offset instead, as in +08:00",
            )
        text = pc.replace_substring_regex(text, rf"\b{name}\b", offsets[name])
    return text
