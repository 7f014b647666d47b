"""Fits text to the 7-bit GSM alphabet of SMS.

A single character outside it forces UCS-2, which can more than double the price.
"""

import re
from string import ascii_letters, digits, punctuation
from typing import Final

_ALPHABET: Final = frozenset(
    ascii_letters
    + digits
    + punctuation.replace("`", "")
    + " \n\r\f£¥€¤§¡¿ÄÅÆÇÉÑÖØÜßàäåæèéìñòöøùüΓΔΘΛΞΠΣΦΨΩ"
)
# Plain replacements for the symbols in Notify Tree's phrases and Home Assistant's
# units.
_PLAIN: Final = str.maketrans(
    {
        **dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}", " "),
        **dict.fromkeys("•·\N{EN DASH}—\N{MINUS SIGN}", "-"),
        **dict.fromkeys("“”„«»", '"'),
        **dict.fromkeys(
            "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}", "'"
        ),
        **dict.fromkeys("\N{MICRO SIGN}\N{GREEK SMALL LETTER MU}", "u"),
        "…": "...",
        "²": "2",
        "³": "3",
        "°": " deg",
    }
)
_DEGREE_OF_SCALE: Final = re.compile(r"°(?=[CF]\b)")


def seven_bit(*parts: str) -> tuple[str, ...]:
    """Replace symbols in some texts, unless any would still need more than GSM-7."""
    plain = tuple(_DEGREE_OF_SCALE.sub("", each).translate(_PLAIN) for each in parts)
    return plain if _ALPHABET.issuperset("".join(plain)) else parts
