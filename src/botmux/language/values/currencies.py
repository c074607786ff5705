"""The signs and names of currencies."""

import re

# By ISO code. A spelling comes before any that it starts with.
CURRENCIES = {
    "HKD": "hk$ hkd 港币 港元",
    "USD": "us$ $ usd dollars dollar bucks buck 美元 美金",
    "EUR": "€ euros euro eur 欧元",
    "GBP": "£ gbp pounds pound quid 英镑",
    "JPY": "jpy yen 日元",
    "CNY": "¥ cny rmb yuan 人民币 块钱 元 块 圆",
}
_ANY = "|".join(f"(?P<{code}>{'|'.join(map(re.escape, signs.split()))})" for code, signs in CURRENCIES.items())
# The name of the group that matched is the currency's code.
CURRENCY_BEFORE = re.compile(rf"(?<![a-z])(?![元块圆])(?:{_ANY}) ?$")
CURRENCY_AFTER = re.compile(rf" ?(?:{_ANY})(?![a-z])")
