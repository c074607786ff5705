"""Records what commit f748cd1 stores. The fixture never changes, so this only shows how it was made:

    mkdir old && git archive f748cd1 | tar -C old -x
    PATH=$PWD/.tools/stores/bin:$PATH PYTHONPATH=old/src:old/tests \\
        python tests/upgrade/make_fixture.py tests/upgrade/f748cd1.tar.xz

Of each release it keeps the files that hold content, and no models or indexes.
"""

import json
import shutil
import sqlite3
import sys
import tarfile
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import grpc
import redis
from servers import Postgres, Valkey, running
from support import botmux, serving, write_files

from botmux.client import Client
from botmux.v1 import content_pb2 as pb
from botmux.v1.content_pb2_grpc import ContentServiceStub
from botmux.v1.router_pb2 import RATING_DOWN

FAQ = """id,question,answer,follow ups,only for
hours,When is the shop open?,{},delivery,
hours,What are your opening hours?,,,
delivery,How long does delivery take?,Three days.,,
password,How do I reset my password?,Use the link.,,
coupon,Do you have a coupon?,Use APP10.,,channel=app
"""
FILES = {
    "bot.yaml": """synonyms: {delivery: shipping}
replies: {declined: No idea.}
router: {session_minutes: 50000000}
kg:
  sheets: [{file: lamps.csv, subject: Lamp, columns: [Price, Made by], aliases: Also}]
  relations: {Price: {reply: "{subject} costs {object}."}}
""",
    "lamps.csv": "Lamp,Also,Price,Made by,Cost\nAurora Lamp,Dawn Light,$49,Lumo,$7\nBirch Lamp,,$89,Nordlys,$9\n",
    "kg.csv": "subject,relation,object\nLumo,Country,Portugal\nNordlys,Country,Finland\n",
    "kg_aliases.csv": "name,alias\nPrice,damage\n",
    "kg_examples.csv": "question,answer\nWhere does the Aurora Lamp come from?,Portugal\n",
    "chitchat.csv": "question,answer\ntell me a joke,Watt?\n,I am not very bright.\n",
    "out_of_scope.txt": "who won the cup\n",
    "docs/aurora.md": """# Aurora Lamp manual

## Cleaning

Wipe the shade with a dry cloth. Never use alcohol.

To change the bulb:

1. Unplug the lamp.
2. Twist the bulb out.

## Lights

| Light | Meaning |
|---|---|
| Red | Charging |
| Green | Full |
""",
    "docs/care/storage.txt": "Store the battery in a cool, dry place. Charge it every six months.\n",
    "tasks.yaml": """tasks:
  cancel_order:
    examples: [cancel my order, "Please cancel order [FL20481](order)", call off my order]
    slots:
      order: {type: pattern, pattern: 'FL\\d{5}', ask: "What is your order number?"}
    confirm: Shall I cancel order {order}?
    action: {url: "http://127.0.0.1:19748/cancel", timeout: 2}
    reply: Order {order} is cancelled.
  book_repair:
    examples: [book a repair, "I need my [Birch Lamp](lamp) repaired", arrange a repair for me]
    slots:
      lamp: {type: choice, from_graph: {subject_of: Price}, ask: "Which lamp?"}
      phone: {type: phone, ask: "What is your phone number?"}
    reply: We will call {phone} about the {lamp}.
""",
}
KEPT = (
    "manifest.json",
    "*/entries.json",
    *(f"{part}/matcher/{name}" for part in ("faq", "task") for name in ("questions.json", "entries.npy", "titles.npy")),
    *("task/tasks.json", "task/examples.json", "task/knowledge/seen.json", "reader/passages/*"),
    *("kg/graph.json", "kg/examples.json", "kg/names_*", "kg/names/form*", "kg/store/*", "kg/*/labels.json"),
    "kg/phrasing/phrasing.json",
)


class Silent(BaseHTTPRequestHandler):
    def do_POST(self):
        time.sleep(3)


def run(*arguments):
    done = botmux(*arguments)
    assert done.returncode == 0, done.stderr


def build(bot, hours, *options):
    run("build", write_files(bot, {"faq.csv": FAQ.format(hours)}), *options)
    return (bot / ".botmux/built").read_text().strip()


def add(content, name, question, answer):
    entry = pb.Entry(id=name, questions=[question], answers=[answer])
    content.AddEntry(pb.AddEntryRequest(bot="faq", entry=entry, author="ann"))


def use(bot, canary, env):
    with serving(bot, "--no-build", env=env) as server, Client(server.address) as client:
        content = ContentServiceStub(grpc.insecure_channel(server.address))
        add(content, "gifts", "Can you gift-wrap it?", "Yes, for free.")
        entry = pb.Entry(id="delivery", questions=["How long does delivery take?"], answers=["Two days."])
        version = content.GetEntry(pb.GetEntryRequest(bot="faq", id="delivery")).served.version
        content.ChangeEntry(pb.ChangeEntryRequest(bot="faq", entry=entry, version=version, author="bo"))
        content.DeleteEntry(pb.DeleteEntryRequest(bot="faq", id="password", author="cy"))
        turn = client.ask("When is the shop open?", session_id="asked", request_id="first")
        client.feedback("asked", turn.turn_id, RATING_DOWN)
        for session, texts in {
            "open": ["I need my Birch Lamp repaired"],
            "unknown": ["Please cancel order FL20481", "yes"],
            "person": ["let me talk to a human"],
        }.items():
            print([client.ask(text, session_id=session).text for text in texts])
        run("canary", "start", server.address, "--release", canary, "--weight", "0.01")


def record(bot, out, postgres, valkey):
    build(write_files(bot, FILES), "Never.")
    with serving(bot) as server:
        add(ContentServiceStub(grpc.insecure_channel(server.address)), "bikes", "Is there a bike rack?", "By the door.")
    ids = {"current": build(bot, "Nine to five."), "rolled back": build(bot, "Eight to six.")}
    run("releases", bot, "--use", ids["current"])
    ids["canary"] = build(bot, "Seven to seven.", "--candidate")
    url = postgres.new_database()
    for env in ({}, {"BOTMUX_DATABASE_URL": url, "BOTMUX_SESSIONS_URL": valkey.url}):
        use(bot, ids["canary"], env)

    shutil.copytree(bot, out / "bot", ignore=shutil.ignore_patterns(".botmux"))
    patterns = ["current", "built", *(f"releases/{name}/{pattern}" for name in ids.values() for pattern in KEPT)]
    for path in (path for pattern in patterns for path in (bot / ".botmux").glob(pattern)):
        write_files(out / "bot", {path.relative_to(bot): path.read_bytes()})
    (out / "sqlite").mkdir()
    for name in ("botmux.db", "sessions.db"):
        sqlite3.connect(bot / ".botmux" / name).execute("VACUUM INTO ?", [str(out / "sqlite" / name)])
    dump = postgres.run(postgres.bin / "pg_dump", "--inserts", "--no-owner", url).stdout
    client = redis.from_url(valkey.url)
    hashes = {key.decode(): {k.decode(): v.hex() for k, v in client.hgetall(key).items()} for key in client.scan_iter()}
    write_files(out, {"postgres.sql": dump, "valkey.json": json.dumps(hashes), "releases.json": json.dumps(ids)})


if __name__ == "__main__":
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", 19748), Silent).serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as work, running(Postgres) as postgres, running(Valkey) as valkey:
        record(Path(work, "bot"), Path(work, "out"), postgres, valkey)
        with tarfile.open(sys.argv[1], "w:xz") as archive:
            archive.add(Path(work, "out"), ".")
