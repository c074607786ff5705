"""Finds out in seconds that the model hub is out of reach, which its client takes minutes of retries to do."""

import huggingface_hub as hub  # It loads its parts on first use, so a build with every model cached pays nothing.
from huggingface_hub import constants

from botmux.errors import BotmuxError
from botmux.messages import Lazy, tr

WITHOUT_THE_HUB = Lazy(
    "Set HF_ENDPOINT to a mirror of the hub. With no network, run `botmux pack-models` on a machine that has one and"
    " unpack the file here, or name a model's folder in bot.yaml."
)
_CONNECT_SECONDS = 5
_PROBED = "config.json"


def _fault(model: str, revision: str | None) -> str:
    url = hub.hf_hub_url(model, _PROBED, revision=revision)
    timeout = (_CONNECT_SECONDS, constants.HF_HUB_ETAG_TIMEOUT)
    try:
        status = hub.get_session().head(url, timeout=timeout).status_code  # type: ignore[arg-type]
    except Exception as error:  # Which HTTP library raises it depends on the client's version.
        return type(error).__name__
    return f"HTTP {status}" if status >= 500 else ""


def reach_hub(model: str, revision: str | None) -> None:
    """Raises unless the hub answers, or the model is in its client's own cache."""
    if fault := _fault(model, revision):
        if not isinstance(hub.try_to_load_from_cache(model, _PROBED, revision=revision), str):
            raise BotmuxError(
                tr(
                    "cannot reach {endpoint} for {model} ({fault}). {without_the_hub}",
                    endpoint=constants.ENDPOINT,
                    model=model,
                    fault=fault,
                    without_the_hub=WITHOUT_THE_HUB,
                )
            )
        constants.HF_HUB_OFFLINE = True
