"""How a candidate is written out for the cross-encoder, in training and in serving alike."""

# A task is asked for, where the others are asked about, so the model is told which kind it reads.
_KINDS = {"task": "do", "chitchat": "chat", "kg": "fact", "reader": "page"}


def evidence_text(bot: str, title: str, body: str) -> str:
    return " ".join(f"{_KINDS.get(bot, 'faq')}: {title} | {body}".split())
