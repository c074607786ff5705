"""Puts the shipped verifier into a release."""

from pathlib import Path

from botmux.building.context import BuildContext
from botmux.building.training.model_cache import TUNED
from botmux.content.settings.bot import Settings
from botmux.messages import tr
from botmux.runtime.release.files import read_json, write_json

SHIPPED = Path(__file__).parent / "data" / "verifier.json"


def variant_of(settings: Settings) -> str:
    """The weights were fitted for each language, once with botmux's own encoder and once with a stock one."""
    return f"{settings.model_language}-{'tuned' if settings.encoder in TUNED else 'stock'}"


def write_verifier(folder: Path, context: BuildContext) -> str:
    """Returns a line for the build's report, on how well the bot is likely to do."""
    shipped = read_json(SHIPPED)[variant_of(context.settings)]
    write_json(folder / "weights.json", {"stages": shipped["stages"]})
    context.add_model("verifier", f"support-verifier-{context.settings.model_language}", folder / "model")
    figures = shipped["validation"]
    return tr(
        "on hard messages to such bots, {solved:.0f}% of the answerable were solved, {helped:.0f}% with choices, and"
        " {precision:.0f}% of answers were right. Paraphrases raise these, and botmux eval measures yours",
        solved=figures["solved"],
        helped=figures["helped"],
        precision=figures["precision"],
    )
