"""Reads digits whose marks differ by country: 1,250.40 is also 1.250,40 and 1'250.40."""

from contextlib import suppress
from decimal import Decimal

from babel.numbers import NumberFormatError, parse_decimal

# One locale for each way of writing, the likeliest first. Babel's strict mode checks the size of each group.
_LOCALES = ("en_US", "de_DE", "en_IN")


def read_decimal(digits: str) -> Decimal | None:
    """None if no country writes a number so, as for 1.2.3. The ambiguous 1,250 and 1.250 are read as in English."""
    plain = digits.replace("'", "").replace(" ", "")
    for locale in _LOCALES:
        with suppress(NumberFormatError):
            return parse_decimal(plain, locale, strict=True)
    return None
