"""Stand-ins for Chatwoot and WeChat, written from Chatwoot's source and WeChat's docs. They share no code with botmux.

Each has an API on loopback for botmux to call, and methods that post to botmux as the real service would.
"""

import base64
import hashlib
import hmac
import itertools
import json
import os
import re
import struct
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import httpx
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

CLIENT = httpx.Client(trust_env=False, timeout=60)
_IDS = itertools.count(1000)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, raw = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"]))
        status, body = self.server.respond(url.path, dict(parse_qsl(url.query)), self.headers, raw)
        if status != "drop":
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    @contextmanager
    def running(self):
        with self:
            threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
            yield self
            self.shutdown()


class Shop(StandIn):
    """The backend of the bot's actions. It answers once `go` is set."""

    def reset(self):
        self.orders, self.go = [], threading.Event()
        self.go.set()

    def respond(self, path, query, headers, raw):
        self.orders.append(json.loads(raw)["slots"])
        self.go.wait(20)
        return 200, {"reference": f"R{len(self.orders)}"}


class Chatwoot(StandIn):
    """One account. Its API first fails with each of `failures`."""

    TOKEN, SECRET = "bot-access-token", "webhook-secret"

    def reset(self):
        self.messages, self.statuses, self.failures = [], {}, []

    @property
    def environment(self):
        return {
            "BOTMUX_CHATWOOT_URL": self.url,
            "BOTMUX_CHATWOOT_TOKEN": self.TOKEN,
            "BOTMUX_CHATWOOT_SECRET": self.SECRET,
        }

    def respond(self, path, query, headers, raw):
        found = re.fullmatch(r"/api/v1/accounts/7/conversations/(\d+)/(messages|toggle_status)", path)
        if not found or headers["api-access-token"] != self.TOKEN:
            return 401, {"error": "Access to this endpoint is not authorized for bots"}
        if self.failures:
            return self.failures.pop(0), {}
        conversation, body = int(found[1]), json.loads(raw)
        if found[2] == "toggle_status":
            self.statuses[conversation] = body["status"]
            return 200, {"payload": {"success": True, "current_status": body["status"]}}
        if any(item.keys() - {"title", "value"} for item in body.get("content_attributes", {}).get("items", ())):
            return 422, {"error": "contains invalid keys"}
        self.messages.append(message := {"id": next(_IDS), "conversation_id": conversation, "private": False} | body)
        return 200, message

    def post(self, url, event, secret=SECRET, age=0):
        body, timestamp = json.dumps(event).encode(), str(int(time.time() - age))
        digest = hmac.new(secret.encode(), timestamp.encode() + b"." + body, hashlib.sha256).hexdigest()
        headers = {"X-Chatwoot-Timestamp": timestamp, "X-Chatwoot-Signature": f"sha256={digest}"}
        return CLIENT.post(f"{url}/chatwoot", content=body, headers=headers | {"Content-Type": "application/json"})


class Contact:
    """One conversation in Chatwoot."""

    def __init__(self, chatwoot, url, channel="WebWidget"):
        self.chatwoot, self.url, self.channel, self.id, self.contact = chatwoot, url, channel, next(_IDS), next(_IDS)

    @property
    def status(self):
        return self.chatwoot.statuses.get(self.id, "pending")

    @property
    def messages(self):
        return [message for message in self.chatwoot.messages if message["conversation_id"] == self.id]

    @property
    def texts(self):
        return [message["content"] for message in self.messages if not message["private"]]

    @property
    def conversation(self):
        meta = {"sender": {"id": self.contact, "type": "contact"}, "assignee": None}
        return {
            "id": self.id,
            "inbox_id": 3,
            "status": self.status,
            "channel": f"Channel::{self.channel}",
            "meta": meta,
        }

    def event(self, content, **fields):
        message = {"event": "message_created", "id": next(_IDS), "content": content, "message_type": "incoming"}
        rest = {"content_type": "text", "content_attributes": {}, "private": False, "account": {"id": 7, "name": "A"}}
        return message | rest | {"conversation": self.conversation} | fields

    def post(self, event):
        return self.chatwoot.post(self.url, event).status_code

    def say(self, *contents, **fields):
        """The bot's last message."""
        for content in contents:
            assert self.post(self.event(content, **fields)) == 200
        return self.texts[-1] if self.texts else None

    def press(self, message, title):
        items = message["content_attributes"]["items"]
        attributes = {"items": items, "submitted_values": [item for item in items if item["title"] == title]}
        fields = {name: message[name] for name in ("id", "message_type", "content_type")}
        return self.say(message["content"], event="message_updated", content_attributes=attributes, **fields)

    def set_status(self, status):
        self.chatwoot.statuses[self.id] = status
        assert self.post(self.conversation | {"event": "conversation_status_changed"}) == 200


class WeChat(StandIn):
    """One Official Account. Each message from a follower allows five customer-service messages."""

    APP_ID, TOKEN, KEY, SECRET = "wx0123456789abcdef", "token42", "k3Y" * 14 + "A", "app-secret"

    def reset(self):
        self.sent, self.allowed, self.failures, self.access_token, self.verified = [], {}, [], "first", True

    def environment(self, **changes):
        names = {"APP_ID": self.APP_ID, "TOKEN": self.TOKEN, "AES_KEY": self.KEY, "APP_SECRET": self.SECRET}
        return {f"BOTMUX_WECHAT_{name}": value for name, value in (names | {"API_URL": self.url} | changes).items()}

    def respond(self, path, query, headers, raw):
        body = json.loads(raw)
        if path == "/cgi-bin/stable_token":
            if body != {"grant_type": "client_credential", "appid": self.APP_ID, "secret": self.SECRET}:
                return 200, {"errcode": 40125, "errmsg": "invalid appsecret"}
            return 200, {"access_token": self.access_token, "expires_in": 7200}
        if query.get("access_token") != self.access_token:
            return 200, {"errcode": 40001, "errmsg": "invalid credential"}
        if path == "/cgi-bin/openapi/quota/get":
            return 200, {"errcode": 0 if self.verified else 76022}
        assert path == "/cgi-bin/message/custom/send"
        follower, text = body["touser"], body["text"]["content"]
        if b"\\u" in raw or len(text.encode()) > 2048:
            return 200, {"errcode": 45002, "errmsg": "content size out of limit"}
        if not self.allowed.get(follower):
            return 200, {"errcode": 45047, "errmsg": "out of response count limit"}
        self.allowed[follower] -= 1
        self.sent.append((follower, text))
        return self.failures.pop(0) if self.failures else 200, {"errcode": 0, "errmsg": "ok"}

    def sign(self, *parts):
        return hashlib.sha1("".join(sorted([self.TOKEN, *parts])).encode()).hexdigest()

    def query(self, age=0):
        timestamp = str(int(time.time() - age))
        return {"timestamp": timestamp, "nonce": "415670741", "signature": self.sign(timestamp, "415670741")}

    def _cipher(self):
        key = base64.b64decode(self.KEY + "=")
        return Cipher(algorithms.AES(key), modes.CBC(key[:16]))

    def encrypted(self, xml, age=0, app_id=APP_ID, beside=""):
        """The query and the body. Compatible mode puts the message's fields `beside` the encrypted copy."""
        plain = os.urandom(16) + struct.pack(">I", len(xml.encode())) + xml.encode() + app_id.encode()
        padding = 32 - len(plain) % 32
        sealed = base64.b64encode(self._cipher().encryptor().update(plain + bytes([padding]) * padding)).decode()
        query = self.query(age)
        query |= {"encrypt_type": "aes", "msg_signature": self.sign(query["timestamp"], query["nonce"], sealed)}
        return query, f"<xml><ToUserName>gh_1</ToUserName>{beside}<Encrypt><![CDATA[{sealed}]]></Encrypt></xml>"

    def decrypted(self, body):
        outer = ElementTree.fromstring(body)
        sealed, timestamp, nonce = map(outer.findtext, ("Encrypt", "TimeStamp", "Nonce"))
        assert outer.findtext("MsgSignature") == self.sign(timestamp, nonce, sealed)
        plain = self._cipher().decryptor().update(base64.b64decode(sealed))
        (length,) = struct.unpack(">I", plain[16:20])
        assert plain[20 + length : -plain[-1]] == self.APP_ID.encode()
        return plain[20 : 20 + length]


class Follower:
    def __init__(self, wechat, url):
        self.wechat, self.url, self.id = wechat, url, f"oFollower{next(_IDS)}"

    @property
    def sent(self):
        return [text for follower, text in self.wechat.sent if follower == self.id]

    def xml(self, kind="text", **fields):
        head = {"ToUserName": "gh_1", "FromUserName": self.id, "CreateTime": next(_IDS), "MsgType": kind}
        fields = head | fields | ({} if kind == "event" else {"MsgId": 24_000_000_000_000_000 + next(_IDS)})
        return f"<xml>{''.join(f'<{name}><![CDATA[{value}]]></{name}>' for name, value in fields.items())}</xml>"

    def post(self, query, body, url=None, **options):
        return CLIENT.post(f"{url or self.url}/wechat", params=query, content=body, **options)

    def deliver(self, xml, url=None, **options):
        """What the follower is shown: None for "success"."""
        self.wechat.allowed[self.id] = 5
        response = self.post(*self.wechat.encrypted(xml), url, **options)
        assert response.status_code == 200, response.text
        if response.text == "success":
            return None
        reply = ElementTree.fromstring(self.wechat.decrypted(response.text))
        assert [*map(reply.findtext, ("ToUserName", "FromUserName", "MsgType"))] == [self.id, "gh_1", "text"]
        assert len(reply.findtext("Content").encode()) <= 2048
        return reply.findtext("Content")

    def say(self, *texts):
        return [self.deliver(self.xml(Content=text)) for text in texts][-1]
