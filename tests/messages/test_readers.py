"""What each reader gets in Chinese: over HTTP and gRPC, at the command line, and from what was stored earlier."""

import asyncio
import re
import shutil

import grpc
import httpx
import pytest
from rollout.untrained import untrained
from support import botmux, serving, write_files

from botmux.admin.publishing.__main__ import main as run_job
from botmux.admin.publishing.drafts import store_draft
from botmux.building.build import build
from botmux.building.reading import read_folder
from botmux.client import Client
from botmux.content.entries import filed_of, read_entries
from botmux.content.exporting import entry_table
from botmux.content.files.folder import BotFolder
from botmux.content.files.writing import table_bytes
from botmux.errors import ContentError
from botmux.messages import speaking, tr, worded_in
from botmux.router.canary.records import SCHEMA, Canaries
from botmux.runtime.stores.database import migrate
from botmux.runtime.stores.sqlite import SqliteDatabase
from botmux.v1.console_pb2 import Upload
from botmux.v1.content_pb2 import Entry
from botmux.v1.rollout_pb2 import CANARY_STATE_ABORTED, CanaryPlan

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9"}
FAQ = "问题,答案\n几点开门,九点\n"
TASK = "tasks:\n  退货:\n    examples: [我要退货]\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory, tiny_folder):
    """Its FAQ runs in another process, and its own locale is Chinese."""
    root = shutil.copytree(tiny_folder, tmp_path_factory.mktemp("chinese") / "bot")
    with serving(root, "--split", env={"LANGUAGE": "zh_CN"}) as process:
        yield process


def post(server, method, headers=None, **request):
    return httpx.post(f"{server.url}/v1/{method}", json=request, headers=headers, timeout=120, trust_env=False).json()


def test_each_call_gets_its_own_language_and_english_by_default(server):
    assert post(server, "undo_edit", CHINESE, number=7)["message"] == "没有第 7 次修改。"
    assert post(server, "undo_edit", number=7)["message"] == "there is no edit 7."
    entry = {"questions": ["长" * 2001], "answers": ["在另一个线程里检查。"]}
    assert post(server, "add_entry", CHINESE, entry=entry)["message"] == "问题不能超过 2,000 个字符。"
    with Client(server.address, language="zh") as client, pytest.raises(grpc.RpcError) as refusal:
        client.ask("啊" * 100_000)
    assert refusal.value.details().startswith("消息不能超过")


def test_a_bot_in_another_process_words_its_steps_for_whoever_asked(server):
    for headers, said in ((CHINESE, "到此为止"), (None, "stopped"), (CHINESE, "到此为止")):
        reply = post(server, "ask", headers, text="When is the shop open?", explain=True)
        assert reply["text"] == "Nine to five."
        assert next(step["detail"] for step in reply["steps"] if step["service"] == "faq").startswith(said)


def test_a_release_that_was_built_in_english_is_described_in_chinese(server):
    english, chinese = (post(server, "list_releases", headers)["releases"][0]["parts"] for headers in (None, CHINESE))
    assert english["faq"].startswith("4 entries, 4 questions")
    assert chinese["faq"].startswith("4 个条目，4 个问题")
    assert not re.search("[a-z]{2} [a-z]{2}", (chinese["faq"] + chinese["router"]).replace("botmux eval", ""))


def test_the_command_speaks_the_language_of_the_locale(server, tmp_path):
    locale = {"LANGUAGE": "", "LC_ALL": "zh_CN.UTF-8"}
    assert botmux("releases", tmp_path, env=locale).stderr == f"错误：{tmp_path} 不是已构建过的机器人目录。\n"
    assert "当前没有承接流量的灰度" in botmux("canary", "abort", server.address, env=locale).stderr


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("bot.yaml", "max_risk: 很高", "bot.yaml 第 1 行：max_risk：应是数字"),
        ("bot.yaml", "languages: [fr]", "languages.0：只能是 'zh' 或 'en'"),
        ("bot.yaml", "max_rsik: 0.1", "没有 max_rsik 这个设置项。是不是想写 max_risk？"),
        ("bot.yaml", "synonyms: {a: b", "不是有效的 YAML（缺少 ',' 或 '}'）"),
        ("bot.yaml", "router:\n  rules:\n    - force: faq", "规则需要一个条件"),
        ("tasks.yaml", TASK + "    steps: [跳舞]", "步骤应是 `end` 或 `handoff`，或带有以下键之一：ask"),
        ("tasks.yaml", TASK + "    slots:\n      款式: {type: choice, ask: 哪款}", "choice 类型需要"),
        ("faq.csv", "问题,答案,生效时间\n几点开门,九点,明年", "faq.csv 第 2 行：明年 不是日期"),
        ("kg.csv", "名称,价格\n台灯,99", "如果这张表每个属性占一列"),
    ],
)
@pytest.mark.parametrize("built_in", ["en", "zh"])
def test_a_fault_in_a_file_is_named_in_chinese(tmp_path, name, text, said, built_in):
    with speaking(built_in), pytest.raises(ContentError) as fault:
        read_folder(BotFolder(write_files(tmp_path, {"faq.csv": FAQ, name: text}), str), tuple)
    assert said in worded_in("zh", fault.value)


def test_a_draft_is_read_in_either_language(tmp_path):
    def previewed(files):
        stored = store_draft(tmp_path, [Upload(name=name, content=text.encode()) for name, text in files.items()], ())
        run_job("preview", str(tmp_path), stored.id, str(tmp_path / ".botmux"))
        with speaking("zh"):
            chinese = stored.status()
        return stored.status(), chinese

    with untrained():
        build(write_files(tmp_path, {"faq.csv": FAQ}), str, str)
    english, chinese = previewed({"faq.csv": FAQ.replace("九点", "十点"), "笔记.txt": "待办"})
    assert [draft.changes[0].changes[0].after for draft in (english, chinese)] == ["A: 十点", "答：十点"]
    assert [*english.warnings, *chinese.warnings] == ["not used: 笔记.txt", "未使用的文件：笔记.txt"]
    english, chinese = previewed({"faq.csv": FAQ + "几点关门,\n"})
    assert english.error.startswith("faq.csv, row 3: this question has no answer")
    assert chinese.error.startswith("faq.csv 第 3 行：这个问题没有答案")


def test_why_a_canary_ended_is_read_in_either_language():
    async def scenario():
        await migrate(database := SqliteDatabase(None), SCHEMA)
        canaries = Canaries(database)
        with speaking("zh"):
            canary = await canaries.start(CanaryPlan(release="new"), "old")
            await canaries.move(canary, CANARY_STATE_ABORTED, tr("an operator ended it"))
            chinese = await canaries.last(1)
        return [canary.reason for canary in chinese + await canaries.last(1)]

    assert asyncio.run(scenario()) == ["已被手动结束", "an operator ended it"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_sheet_that_is_exported_in_chinese_reads_back_the_same(tmp_path, suffix):
    limits = {"only_for": "channel=app", "valid_from": "2030-01-01", "valid_until": "2031-01-01"}
    entry = Entry(id="gas", questions=["有燃气味"], answers=["开窗"], follow_ups=["报修"], urgent=True, **limits)
    entry.MergeFrom(Entry(category="安全", not_for=["燃气费"], other_columns={"备注": "重要"}))
    with speaking("zh"):
        header, rows = entry_table([entry], "stamp", ["备注"])
    assert not any(name.isascii() for name in header)
    write_files(tmp_path, {f"faq{suffix}": table_bytes(suffix, header, rows)})
    (read,) = read_entries(BotFolder(tmp_path, pytest.fail), "faq")
    assert (filed_of([read]).entries, read.stamp) == ({"gas": entry}, "stamp")
