"""How a candidate is written out for the models, in training and in serving alike."""

import re

# A task is asked for, where the others are asked about, so the model is told which kind it reads.
_KINDS = {"task": "do", "chitchat": "chat", "kg": "fact", "reader": "page"}
# About what the encoder and the cross-encoder read of a text.
PIECE_BYTES = 380
_MAX_PIECES = 12
_SENTENCE = re.compile(r".{1,120}?(?:[.!?;](?=\s)|[。！？；\n]|$)|.{1,120}(?=\s)|.{1,120}", re.DOTALL)
_LINK = re.compile(r"\]\([^)\s]*\)|https?://\S{40,}|<[^<>]{1,200}>")


def pieces_of(answer: str) -> list[str]:
    """A long answer in runs of whole sentences, without its markup."""
    pieces = [""]
    for sentence in _SENTENCE.findall(_LINK.sub(" ", answer[: 2 * _MAX_PIECES * PIECE_BYTES])):
        if pieces[-1] and len(f"{pieces[-1]}{sentence}".encode()) > PIECE_BYTES:
            pieces.append("")
        pieces[-1] += sentence
    return [piece.strip() for piece in pieces[:_MAX_PIECES]]


def evidence_text(bot: str, title: str, body: str) -> str:
    return " ".join(f"{_KINDS.get(bot, 'faq')}: {title} | {body}".split())
