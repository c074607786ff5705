"""Joins a bot's own confidence with the classifier's belief that the message is for that bot."""

_SUREST = 0.99


def weighed(confidence: float, weight: float) -> float:
    """Multiplies the odds by the weight, which is 1 for the likeliest bot."""
    confidence = min(confidence, 0.999)
    return confidence * weight / (confidence * weight + 1 - confidence)


def could_beat(weight: float, confidence: float) -> bool:
    """Whether a bot of this weight is worth asking, beside an offer of this confidence."""
    return confidence < 0.9 and weighed(_SUREST, weight) > confidence
