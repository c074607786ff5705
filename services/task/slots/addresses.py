"""What a postal address looks like in folded text, and how people lead up to one."""

import re

# In a slot's name, label or question, these say that it is for a postal address.
ASKS_FOR_ADDRESS = re.compile(r"(?<!mail )(?<!\bip )(?<!web )(?<!mac )\baddress\b|(?<![箱件站p接])地址|住址")
INTRODUCES_ADDRESS = re.compile(
    r"(?:(?:my|the|our) )?(?:(?:new|home|delivery) )?address(?: is |'s |: ?)|(?:i|we) live (?:at|in|on) "
    r"|(?:i'm|i am|we're) at "
    r"|(?:我家?的?)?(?:收货|收件|详细)?[地住]址(?:是|在|为|: ?)?|我们?家?(?:住在?|在)|家[住在]"
)
# The parts of an address that people correct on their own.
ADDRESS_PART = re.compile(
    r"(?P<number>\b(?:house|flat|door|street) number|门牌号?|房间?号|楼号)|\b(?:post ?code|zip)\b|邮编"
)
# A numbered part. Two with the same words are the same part: 5号 and 9号, "flat 2" and "flat 4".
NUMBERED_PART = re.compile(
    r"\b(?:flat|apt|apartment|unit|suite|room) [0-9]+[a-z]?\b|(?<![0-9])[0-9]+(?:号楼|单元|[号栋幢室楼层弄])"
)

_STREET = (
    "street|st|road|rd|avenue|ave|lane|ln|drive|dr|close|court|ct|way|place|pl|square|sq|terrace|crescent|gardens|grove"
    "|boulevard|blvd|highway|hwy|parkway|row|mews|walk|hill|park|circle|quay|parade"
)
_ADDRESS = re.compile(
    rf"(?<![\w:.])[0-9]+[a-z]?,? (?:(?!(?:to|the|for|of|on|in|at|a) )[\w'.\-]+ ){{1,4}}(?:{_STREET})\b"
    r"|(?:^|, )(?!(?:the|my|your|a|wrong|same|which|what) )(?:[a-z']+ ){1,2}"
    r"(?:street|road|avenue|lane|boulevard|crescent)\b"
    r"|\b(?:flat|apt|apartment|suite|p\.?o\.? box)\.? #?[0-9]+\w?,? \w"
    r"|\b[a-z]{1,2}[0-9][0-9a-z]? [0-9][a-z]{2}\b|, [a-z]{2} [0-9]{5}\b"
    r"|\w(?:[路街道巷弄村苑园]|胡同|小区|大厦|广场|公寓)\w{0,8}? ?"
    r"(?:[0-9]+|[一二三四五六七八九十百]+|[a-z]) ?(?:单元|[号栋幢座室楼弄组])"
    r"|\w{2}[省市]\w{1,8}[市区县镇]|\w{2}[市区县镇]\w{2,10}(?:[路街道巷村]|小区|大厦)|[0-9](?:[栋幢]|号楼|单元) ?[0-9]"
)


def has_address(text: str) -> bool:
    return bool(_ADDRESS.search(text))
