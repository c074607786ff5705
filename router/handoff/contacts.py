"""Finds where a user wants staff to reply: an e-mail address or a phone number."""

import re
from dataclasses import dataclass

from botmux.language.folding import Folded
from botmux.language.lexicon.questions import is_question
from botmux.language.lexicon.yes_no import COURTESIES
from botmux.language.values.emails import find_emails
from botmux.language.values.found import Found, blanked
from botmux.language.values.phones import find_phones
from botmux.language.words import units

# Words that make what follows the user's own address or number.
_OWN = (
    r"\b(?:(?:call|ring|phone|text|reach|contact|e-?mail|mail|write to|reply to|get back to) (?:me|us)(?: back)?"
    r"|(?:my|our) (?:(?:phone|mobile|cell|contact|e-?mail)(?: number| address)?|number))\b"
    r"|我的?(?:电话|手机|邮箱|号码|联系方式)(?:号码?)?|联系我|回复?我|打给我|发给我|给我(?:回|打|发)个?(?:电话|邮件)?|回个?电话?"
)
_IS_OWN = re.compile(_OWN)
# What may stand beside it in a message that says nothing else.
_FILLER = re.compile(
    rf"{_OWN}|\b(?:{COURTESIES}|phone|mobile|tel|e-?mail|is|it's|its|at|on|or|and|you can|ok|yes|sure)\b"
    r"|电话|手机号?|邮箱|好的?|谢谢|可以|就行|[是请或和吧]"
)
_NAMES_ANOTHER_NUMBER = re.compile(
    r"(?:\b(?:order|tracking|ref|reference|account|invoice|card|serial|id)|订单|单号|编号|卡号|账号|身份证|#)"
    r"(?:\W|number|no\b|is\b|号码?|是|为){0,6}$"
)
_CONTACT = re.compile(r"phone|mobile|e-?mail|\b(?:call|reach|contact)\b|电话|手机|邮箱|联系")
_MOST = 3


@dataclass(frozen=True, slots=True)
class Contact:
    # Joined by commas, if the user gave several.
    addresses: str
    # Whether the message says nothing else.
    is_alone: bool


def _says_nothing_else(folded: str, finds: list[Found]) -> bool:
    return not units(_FILLER.sub(" ", blanked(folded, ((found.start, found.end) for found in finds))))


def names_contact(folded: str) -> bool:
    return bool(_CONTACT.search(folded))


def contact_in(text: str) -> Contact | None:
    """The user's own addresses and numbers in a message.

    Those in a question may be the shop's, and a number may be an order's, so both are left out.
    """
    message = Folded.of(text)
    folded, emails = message.text, find_emails(message)
    rest = blanked(folded, ((found.start, found.end) for found in emails))
    phones = [
        found
        for found in find_phones(rest, "", strict=True)
        if not _NAMES_ANOTHER_NUMBER.search(folded, max(found.start - 40, 0), found.start)
    ]
    finds = [found for found in (*emails, *phones) if found.value]
    is_alone = _says_nothing_else(folded, finds)
    if not is_alone and not _IS_OWN.search(folded):
        finds = [] if is_question(folded) else [found for found in finds if not found.tentative]
    addresses = list(dict.fromkeys(found.value for found in finds))[:_MOST]
    return Contact(", ".join(addresses), is_alone) if addresses else None
