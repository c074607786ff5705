"""Takes links and markup out of a reply, for speech and for channels that show text as it is."""

import html
import re

_URL_CHARACTER = r"[A-Za-z0-9\-._~:/?#@!$&'*+,;=%]"
_STEPS = tuple(
    (re.compile(pattern, re.MULTILINE | re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"!?\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"]*\")?\)", r"\1"),
        (r"<br ?/?>|</(?:p|div|li|tr|h[1-6])>", "\n"),
        (r"</?(?:a|b|i|u|s|p|em|strong|span|div|ul|ol|li|img|code|pre|font|table|t[rdh]|h[1-6])(?:\s[^<>]*)?/?>", ""),
        (rf"[:：]? ?[<(（]?(?:https?://|\bwww\.){_URL_CHARACTER}+(?<![.,;:!?])[>)）]?", ""),
        (r"^ *(?:```.*|[-*_=|][-*_=|: ]{2,})$", ""),
        (r"^ *(?:#{1,6} +|> ?|[-*+•] +)", ""),
        (r"(\*\*|__|~~|`)(?=[^\s*_])([^\n]{1,500}?)(?<=[^\s*_])\1", r"\2"),
        # Not the stars of 2*3*4 or of 138****0000, nor the underscores of a_file_name.
        (r"(?<![A-Za-z0-9*_])([*_])(?=[^\s*_])([^\n*_]{1,500})(?<=\S)\1(?![A-Za-z0-9*_])", r"\2"),
        (r"^\| ?| ?\|$", ""),
        (r" \| ", ", "),
    )
)


def plain_text(text: str) -> str:
    for pattern, replacement in _STEPS:
        text = pattern.sub(replacement, text)
    text = re.sub(r"&#?\w{2,8};", lambda match: html.unescape(match[0]), text)
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
