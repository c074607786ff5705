"""Finds what has no form of its own, by the words that announce it: a password, a code, a name or an address."""

import re
from collections.abc import Iterator

from botmux.router.log.identifiers import SPOKEN_DIGIT, Span

_CREDENTIAL = (
    r"(?<![a-z])(?:pass ?(?:word|code|phrase)|passwd|pwd|pin(?: number| code)?|cv[vc]2?|otp|secret|token|api.?key"
    r"|(?:security|verification|access|one.time|login|sms|2fa) (?:code|answer|key))(?![a-z])"
    r"|密码|口令|密钥|(?:验证|校验|安全|动态)码"
)
NAMES_CREDENTIAL = re.compile(_CREDENTIAL)
# In a message about a credential, any word that mixes in a digit or a symbol may be it, wherever it stands.
_CODE = re.compile(
    rf"(?<![!-~])(?!\d\d?[.:]\d\d\b)(?=[!-~]*?[\d@#$%^&*_+~])[!-~]{{3,}}(?<![.,?;])|{SPOKEN_DIGIT}{{3,}}"
)
_TO_CLAUSE_END = r"(?:(?![.,;!?](?: |$)| (?:and|but|so|i) )[^。]){1,120}"
_IS = r"(?: (?:is|was)(?: now| still)?:? |'s | ?[:=] ?)(?!not\b|no longer\b)"
_ANNOUNCED = re.compile(
    rf"(?:{_CREDENTIAL}|\bmy (?:\w+ )?(?:name|surname|username|address|postcode|date of birth))(?: for \w+)?"
    rf"{_IS}({_TO_CLAUSE_END})"
    rf"|\b(?:(?:chang|reset|set)\w* (?:\w+ ){{0,2}}(?:{_CREDENTIAL}) to|i live at) ({_TO_CLAUSE_END})"
    rf"|(?:{_CREDENTIAL})(?:[^ -~。]{{0,3}}[是为成] ?)?([a-z][!-~]{{3,}}+)"
    r"|(?:我叫(?![了的你您])|我姓|我家?住在|(?:姓名|名字|收件人|收货人|联系人|我的?家?(?:收货)?地址) ?[是叫为:] ?)"
    r"(?!什么|啥|哪|谁|多少|不|否)([^,。;!?]{1,40})"
)


def disclosures(folded: str) -> Iterator[Span]:
    for found in _ANNOUNCED.finditer(folded):
        yield *found.span(found.lastindex or 0), "private"
    for found in _CODE.finditer(folded) if NAMES_CREDENTIAL.search(folded) else ():
        yield *found.span(), "private"
