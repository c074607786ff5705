"""Tells a yes to the open question from a yes to something that was said beside it."""

import re

from botmux.language.values.found import bounded
from botmux.services.task.dialogue.flow import Flow
from botmux.services.task.recognition.speech_act import KEY_SHARE, weight
from botmux.v1.bot_pb2 import ProposeRequest

_OUTRIGHT = bounded(
    "yes|yeah|yep|yup|y|confirm(?:ed)?|go ahead|do it|proceed|again|retry|是|确[认定]|同意|办理|提交|[再重]试"
)
_THANKS = re.compile("thank|thx|cheers|谢")


def is_consent(request: ProposeRequest, flow: Flow) -> bool:
    """Whether a message that is some kind of yes agrees to the open question.

    "Great", "ok" and 好的 may only acknowledge an answer or an explanation, so after one of those it takes an outright
    yes. If that answer itself asked something, no yes will do.
    """
    text = request.analysis.folded
    if request.unprompted or request.aside.rstrip().endswith(("?", "？")):
        return False
    if not (request.aside or flow.frame.after_aside):
        return True
    outright = request.keypad or _OUTRIGHT.search(text) or weight(text, flow.task.words) >= KEY_SHARE
    return bool(outright) and not _THANKS.search(text)
