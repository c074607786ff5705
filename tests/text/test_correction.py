import pytest

from botmux.building.training.correction import write_corrector
from botmux.language.correction import Corrector
from botmux.language.folding import Folded

CONTENT = [
    "社保余额怎么查询",
    "社保卡丢了怎么办",
    "怎么查社保缴费记录",
    "养老保险可以转移吗",
    "What is your refund policy?",
    "How long does delivery take?",
    "Do you sell the Nova lamp?",
    "Can I pay by card?",
]


@pytest.fixture(scope="module")
def correct(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrector")
    write_corrector(folder, [CONTENT], ["zh", "en"])
    corrector = Corrector(folder)
    return lambda text: corrector.correct(Folded.of(text))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("社宝余额怎么查", "社保余额怎么查"),
        ("社保鱼额怎么查", "社保余额怎么查"),
        ("养老宝险可以转移吗", "养老保险可以转移吗"),
        ("refnd policy", "refund policy"),
        ("Refnud polciy", "refund policy"),
        ("how long does delivrey take", "how long does delivery take"),
    ],
)
def test_typos_and_homophones_become_the_bot_s_words(correct, typed, meant):
    assert correct(typed) == meant


@pytest.mark.parametrize(
    "typed",
    [
        "a police cart",
        "do you sell the Novva lamp",
        "order REFND",
        "code refnd7",
        "mail refnd@example.com",
        "我叫佘宝玉",
        "vbnqzt plk",
    ],
)
def test_real_words_names_and_codes_are_left_alone(correct, typed):
    assert correct(typed) == typed.lower()


@pytest.mark.parametrize("text", CONTENT)
def test_the_content_itself_is_never_changed(correct, text):
    assert correct(text) == text.lower()
