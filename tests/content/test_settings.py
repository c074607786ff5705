import pytest
from support import write_files

from botmux.content.files.folder import BotFolder
from botmux.content.settings.reading import check_bot_names, read_settings
from botmux.errors import ContentError


def read(root, text):
    return read_settings(BotFolder(write_files(root, {"bot.yaml": text}), print))


def test_values_are_kept_as_typed(tmp_path):
    settings = read(tmp_path, "synonyms:\n  no: [007, off, 1.10]\n  null: nil\nreplies:\nmax_risk: 0.2\n")
    assert settings.synonyms == {"no": ("007", "off", "1.10"), "null": ("nil",)}
    assert settings.max_risk == 0.2


def test_a_file_in_another_encoding_or_with_only_comments_is_read(tmp_path):
    assert read(tmp_path, "replies:\r\n  declined: 抱歉，我不知道。\r\n".encode("gb18030")).replies.declined == {
        "zh": "抱歉，我不知道。"
    }
    assert read(tmp_path, "# nothing yet\n").languages == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nmax_risks: 0.2\n", "bot.yaml, line 2: max_risks is not a setting. Did you mean max_risk"),
        ("matching:\n  networks: [dssm, lstm]\n", "line 2: matching.networks.1"),
        ("max_risk: 20\n", "line 1: max_risk"),
        ("seed: 1\nseed: 2\n", "line 2: seed stands twice"),
        ('seed: 1\nencoder: "never closed\nmax_risk: 0.1\n', "line 2: not valid YAML"),
        ("router:\n  rules:\n    - {pattern: '(', force: faq}\n", "line 3: .*not a regular expression"),
        ("router:\n  rules:\n    - {pattern: a}\n", "line 3: .*exactly one of force"),
        ("a: " + "[" * 100, "over the limit of 32 levels"),
        ("a: &a [*a]\n", "over the limit"),
        ("just some words\n", "should hold `name: value` lines"),
    ],
    ids=range(10),
)
def test_a_fault_names_its_line(tmp_path, text, message):
    with pytest.raises(ContentError, match=message):
        read(tmp_path, text)


def test_a_rule_may_name_only_a_bot_that_there_is(tmp_path):
    with pytest.raises(ContentError, match="rule 1 names the bot kg"):
        check_bot_names(read(tmp_path, "router:\n  rules:\n    - {pattern: a, force: kg}\n"), ["faq"])


@pytest.mark.parametrize(
    "setting", ["encoder: model", "reader: {english_model: model}", "reader: {chinese_model: model}"]
)
def test_a_model_in_the_folder_counts_as_used(tmp_path, setting):
    """So that a build notices when it changes, and does not name it as a stray file."""
    folder = BotFolder(write_files(tmp_path, {"bot.yaml": setting, "model/config.json": "{}"}), pytest.fail)
    read_settings(folder)
    assert folder.used == folder.files
