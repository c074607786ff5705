"""The `confidence` section of bot.yaml, which `botmux eval --fit` fits to a team's labelled cases."""

import math

from pydantic import Field

from botmux.content.settings.base import SettingsSection

# The confidence of a message that is one of the stored questions. It is fixed, and is never calibrated.
STORED_CONFIDENCE = 0.995
_EPSILON = 1e-6


def logit(p: float) -> float:
    """Finite at 0 and 1 too."""
    p = min(max(p, _EPSILON), 1 - _EPSILON)
    return math.log(p / (1 - p))


class ConfidenceSettings(SettingsSection):
    # Above 0, so that candidates keep their order.
    scale: float = Field(1, gt=0, allow_inf_nan=False)
    shift: float = Field(0, allow_inf_nan=False)

    def calibrated(self, p: float) -> float:
        """Platt scaling: sigmoid(scale * logit(p) + shift)."""
        if (self.scale, self.shift) == (1, 0):
            return p
        # The sigmoid, in a form that cannot overflow.
        return (1 + math.tanh((self.scale * logit(p) + self.shift) / 2)) / 2

    def uncalibrated(self, p: float) -> float:
        return ConfidenceSettings(scale=1 / self.scale, shift=-self.shift / self.scale).calibrated(p)
