"""Finds e-mail addresses, typed or spoken."""

import re
import unicodedata

from email_validator import EmailNotValidError, validate_email

from botmux.language.detection import HAN_RANGE
from botmux.language.folding import Folded
from botmux.language.values.found import Found

_LETTER = rf"[^\W{HAN_RANGE}]"
_LOCAL = rf"(?:{_LETTER}|[.%+'&=#$*/\-])"
_TYPED = re.compile(rf"(?<!{_LOCAL})'?(?P<address>{_LOCAL}{{1,64}}@(?:{_LETTER}|[.@\-]){{1,254}}(?<![.\-]))")
_SIGNS = {".": "dot|点", "_": "underscore|下划线", "-": "dash|hyphen|横杠|横线", "+": "plus|加号", "@": "at|艾特"}
_SPOKEN_SIGNS = {sign: re.compile(rf" ?(?<![a-z])(?:{words})(?![a-z]) ?") for sign, words in _SIGNS.items()}
_WORD = "[a-z0-9_]{1,64}"
_JOIN = "(?:[.+-]|" + "|".join(_SPOKEN_SIGNS[sign].pattern for sign in "._-+") + ")"
_SPOKEN = re.compile(
    rf"(?<![a-z0-9]){_WORD}(?:{_JOIN}{_WORD}){{0,6}}(?: at | ?艾特 ?| ?@ ?){_WORD}(?:{_JOIN}{_WORD}){{1,5}}"
)


def _checked(address: str) -> str:
    """With its domain in lower case. Empty if it is no address. Nothing is looked up in the DNS."""
    try:
        return validate_email(address, check_deliverability=False, test_environment=True).normalized
    except EmailNotValidError:
        return ""


def find_emails(message: Folded) -> list[Found]:
    spans = [match.span("address") for match in _TYPED.finditer(message.text) if "." in match[0].partition("@")[2]]
    finds = [Found(*span, _checked(unicodedata.normalize("NFKC", message.as_typed(*span)))) for span in spans]
    for match in () if finds else _SPOKEN.finditer(message.text):
        written = match[0]
        for sign, spoken in _SPOKEN_SIGNS.items():
            written = spoken.sub(sign, written)
        if address := _checked(written.replace(" ", "")):
            # "Find me at example.com" may be no address.
            finds.append(Found(*match.span(), address, False, tentative=" at " in match[0] and "dot" not in match[0]))
    return finds
