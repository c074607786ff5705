"""Notices a user who asks for a person."""

import re

_HUMAN = r"(?:(?:a|an|the|some|your|real|live|actual|customer|support|service) )*"
_PERSON = r"(?:human(?: being| agent)?|person|agent|representative|operator)"
_WHO = rf"(?:{_PERSON}|rep|someone|somebody|advis[eo]r|manager|staff)"
_ASKS = re.compile(
    rf"\b(?:speak|talk|chat|connect me|transfer me|put me through|pass me|hand me over) (?:to|with) {_HUMAN}{_WHO}\b"
    rf"|\b(?:i want|i need|i'd like|get me|give me) {_HUMAN}{_PERSON}(?: please| now)?\W*$"
    rf"|^{_HUMAN}{_PERSON}(?:,? please)?\W*$"
    r"|(?:转|转接|转到|接通?|找|要|换|叫|呼叫|联系)(?:一?[个下位])?(?:人工(?![智费流关晶耳授])|真人)"
    r"|[和跟与](?:真人|人工(?:客服)?|客服|工作人员)(?:聊|说|谈|沟通|对话)"
    r"|^(?:人工|真人)(?:客服|服务|坐席)?(?:在吗|呢)?\W*$"
)
_NOT_ASKING = re.compile(
    r"\b(?:don't|do not|dont|no need|never|without|am i|are you)\b|不要|不用|不想|不需要|别转|无需|你是"
)
_LEAVES_MESSAGE = re.compile(
    r"(?:(?:can i|could i|i want to|i'd like to) )?leave (?:you )?a message(?:,? please)?\W*"
    r"|(?:我[要想]|可以|能)?(?:给(?:人工)?客服)?留个?言吗?\W*"
)


def asks_to_leave_message(folded: str) -> bool:
    return bool(_LEAVES_MESSAGE.fullmatch(folded))


def asks_for_person(folded: str) -> bool:
    """A negation counts only in the clause that asks: "I don't get it, let me talk to someone"."""
    match = _ASKS.search(folded)
    if not match:
        return False
    clause = re.split(r"[,.;!?。]", folded[: match.end()].rstrip(",.;!?。 "))[-1]
    return not _NOT_ASKING.search(clause)
