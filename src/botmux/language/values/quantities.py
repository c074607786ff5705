"""Finds measurements in folded text, converted to base units so that they can be compared."""

import re
from dataclasses import dataclass

from botmux.language.values.currencies import CURRENCIES
from botmux.language.values.money import small_change
from botmux.language.values.numerals import find_numbers
from botmux.language.values.written_dates import find_partial_dates

# For each dimension, the spellings of its units and their sizes. Currencies are never converted.
_UNITS: dict[str, dict[str, float]] = {
    "dollar": {CURRENCIES["USD"]: 1, "cent cents": 0.01},
    "yuan": {CURRENCIES["CNY"]: 1, "毛钱 角钱": 0.1},
    "euro": {CURRENCIES["EUR"]: 1},
    # Mass comes later, and so takes "pounds".
    "sterling": {CURRENCIES["GBP"]: 1},
    "mass": {
        "mg 毫克": 0.001,
        "g gram grams 克": 1,
        "oz ounce ounces 盎司": 28.349523125,
        "lb lbs pound pounds 磅": 453.59237,
        "斤": 500,
        "kg kilo kilos kilogram kilograms 千克 公斤": 1e3,
        "t tonne tonnes 吨": 1e6,
    },
    "length": {
        "mm millimetres millimeters 毫米": 0.001,
        "cm centimetres centimeters 厘米 公分": 0.01,
        'inch inches " 英寸 寸': 0.0254,
        "ft foot feet 英尺": 0.3048,
        "m metre metres meter meters 米": 1,
        "km kilometres kilometers 千米 公里": 1e3,
        "mile miles 英里": 1609.344,
    },
    "area": {"m2 sqm 平方米 平米": 1, "亩": 2000 / 3, "ha hectares 公顷": 1e4, "km2 平方公里 平方千米": 1e6},
    "volume": {"ml 毫升": 0.001, "l litre litres liter liters 升": 1},
    "duration": {
        "s sec second seconds 秒": 1 / 60,
        "min mins minute minutes 分钟": 1,
        "h hr hrs hour hours 小时 个小时": 60,
        "day days 天 日 工作日 个工作日": 1440,
        "week weeks 周 星期 个星期": 10_080,
        "month months 个月": 43_800,
        "yr yrs year years 年 岁": 525_600,
    },
    "power": {"w watt watts 瓦": 1, "kw kilowatts 千瓦": 1e3},
    "voltage": {"v volt volts 伏": 1},
    "charge": {"mah 毫安时 毫安": 1, "ah": 1e3},
    "light": {"lm lumen lumens 流明": 1},
    "data": {"kb": 1e-3, "mb": 1, "gb": 1e3, "tb": 1e6},
    "bandwidth": {"kbps": 1e-3, "mbps": 1, "gbps": 1e3},
    "frequency": {"hz 赫兹": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "celsius": {"°c 摄氏度 度": 1},
    "speed": {"km/h kph 公里/小时": 1, "mph": 1.609344},
    "": {"个 件 人 名 台 页 间 家 款 位 次 座 分": 1},
    "share": {"% percent": 1},
}
_SIZES = {
    spelling: (dimension, size)
    for dimension, sizes in _UNITS.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_UNIT = "|".join(re.escape(spelling) for spelling in sorted(_SIZES, key=lambda spelling: -len(spelling)))
_AFTER = re.compile(rf"(?: ?(k|thousand|million|billion)\b)?(?:[ -]?({_UNIT})(?![a-z]))?")
_BEFORE = re.compile(r"([$¥€£]|\b(?:usd|cny|rmb|eur|gbp)) ?$")
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_ABOUT = re.compile(r"(?:about|approx\.?|around|up to|from|约|大约|最高|~)? ?")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")
DATE, PLAIN = "date", ""
MONEY = frozenset(("dollar", "yuan", "euro", "sterling"))


@dataclass(frozen=True, slots=True)
class Quantity:
    start: int
    end: int
    # In the dimension's base unit. A date is its year, with month and day as decimals.
    value: float
    dimension: str
    # How many base units its own unit is.
    size: float = 1.0


def unit_named(folded: str) -> tuple[str, float]:
    return _SIZES.get(folded, (PLAIN, 1.0))


def find_quantities(folded: str) -> list[Quantity]:
    dates = find_partial_dates(folded)
    found = [Quantity(*span, year + month / 100 + day / 10_000, DATE) for span, (year, month, day) in dates]
    for number in find_numbers(folded):
        if any(taken.start <= number.start < taken.end for taken in found):
            continue
        start, before, after = number.start, _BEFORE.search(folded, 0, number.start), _AFTER.match(folded, number.end)
        assert after is not None
        dimension, size = unit_named(before[1] if before else after[2] or "")
        change, end = (
            small_change(folded, after.end()) if (dimension, size) == ("yuan", 1) and after[2] else (0, after.end())
        )
        value = float(number.value) * _MULTIPLES.get(after[1], 1) * size + float(change)
        if before:
            start = before.start()
        elif folded[start - 1 : start] == "-" and not folded[start - 2 : start - 1].strip():
            start, value = start - 1, -value
        found.append(Quantity(start, end, float(f"{value:.12g}"), dimension, size))
    return sorted(found, key=lambda quantity: quantity.start)


def measure(folded: str) -> Quantity | None:
    """What a value amounts to, if it is one quantity: "$49" and "约2年" are, "E27" and "3 to 5" are not."""
    if len(folded) > 32:
        return None
    text = _DECIMAL_COMMA.sub(".", folded)
    found, about = find_quantities(text), _ABOUT.match(text)
    if len(found) != 1 or about is None or found[0].start != about.end():
        return None
    # 三亚 is not three of anything.
    return found[0] if found[0].dimension or text[found[0].end - 1].isdigit() or found[0].end == len(text) else None
