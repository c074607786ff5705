"""bot.yaml as a whole."""

from pydantic import Field

from botmux.content.settings.base import SettingsSection, Word, Words
from botmux.content.settings.confidence import ConfidenceSettings
from botmux.content.settings.kg import GraphSettings
from botmux.content.settings.llm import LlmSettings
from botmux.content.settings.matching import MatchingSettings
from botmux.content.settings.reader import ReaderSettings
from botmux.content.settings.replies import Replies
from botmux.content.settings.router import RouterSettings
from botmux.content.settings.task import TaskSettings
from botmux.content.settings.widget import WidgetSettings
from botmux.language.detection import Language

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Settings(SettingsSection):
    # Where these two are left out, the build fills them in from the content.
    languages: tuple[Language, ...] = ()
    encoder: str = ""
    # An answer is given if the chance that it is wrong is no more than this.
    max_risk: float = Field(0.3, gt=0, lt=1)
    confidence: ConfidenceSettings = Field(default_factory=ConfidenceSettings)
    seed: int = Field(0, ge=0, lt=2**31)
    synonyms: dict[Word, Words] = Field(default_factory=dict)
    replies: Replies = Field(default_factory=Replies)
    router: RouterSettings = Field(default_factory=RouterSettings)
    matching: MatchingSettings = Field(default_factory=MatchingSettings)
    kg: GraphSettings = Field(default_factory=GraphSettings)
    task: TaskSettings = Field(default_factory=TaskSettings)
    reader: ReaderSettings = Field(default_factory=ReaderSettings)
    llm: LlmSettings | None = None
    widget: WidgetSettings = Field(default_factory=WidgetSettings)

    @property
    def judge(self) -> LlmSettings | None:
        """The LLM's settings, if `llm.judge` is on."""
        return self.llm if self.llm and self.llm.judge else None

    @property
    def model_language(self) -> Language:
        """The Chinese models read English too."""
        return "zh" if "zh" in self.languages else "en"

    @property
    def zone_name(self) -> str:
        """The bot's own time zone, once the build has filled the languages in."""
        return self.task.time_zone or ("Asia/Shanghai" if self.languages[:1] == ("zh",) else "UTC")

    def task_offers_person(self, failures: int, for_client: bool | None) -> bool:
        may_offer = self.router.hands_off(for_client) and self.router.offer_person is not False
        return may_offer and 0 < self.task.offer_person_after <= failures
