"""One real router, with API keys and mutual TLS, for the checks that each SDK runs in a process of its own."""

import asyncio
import re
import shutil
import sqlite3
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
import trustme
from support import built, serving

KEY = "key-of-the-sdk-tests"
INBOX = "\nrouter: {inbox: true}\nreplies: {handed_back: lose-receive!}\n"


@contextmanager
def ending(writer):
    try:
        yield
    finally:
        writer.transport.abort()


class Relay:
    """Takes gRPC without TLS and passes it to the router, over a bad network.

    The first response that holds an id such as `lose-a1!` breaks its connection, and the first with `slow-a1!` comes
    only when the client has sent the id `resume!`.
    """

    def __init__(self, address, context):
        self._target, self._context, self.struck = address.split(":"), context, set()
        started = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run(started)))
        self._thread.start()
        started.wait()

    async def _run(self, started):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        started.set()
        await self._stop.wait()
        server.close()

    async def _connect(self, from_client, to_client):
        from_router, to_router = await asyncio.open_connection(*self._target, ssl=self._context)
        resumed = asyncio.Event()

        async def requests():
            with suppress(OSError), ending(to_router):
                while data := await from_client.read(2**16):
                    to_router.write(data)
                    if b"resume!" in data:
                        resumed.set()

        async def responses():
            with suppress(OSError), ending(to_client):
                while data := await from_router.read(2**16):
                    if (mark := re.search(rb"(lose|slow)-\w+!", data)) and mark[0].decode() not in self.struck:
                        self.struck.add(mark[0].decode())
                        if mark[1] == b"lose":
                            return
                        resumed.clear()
                        await resumed.wait()
                    to_client.write(data)

        await asyncio.gather(requests(), responses())

    def close(self):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()


@dataclass
class Router:
    # Tells a check where the router, the relay and the certificates are.
    environment: dict[str, str]
    relay: Relay
    state: Path

    def feedback(self, prefix):
        query = "SELECT session_id, rating, chosen_id FROM feedback WHERE session_id LIKE ? ORDER BY 1"
        with closing(sqlite3.connect(self.state / "botmux.db")) as database:
            return database.execute(query, [f"{prefix}%"]).fetchall()


@pytest.fixture(scope="session")
def router(shop_folder, tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("sdk"), trustme.CA()
    ca, cert, key = (str(folder / name) for name in ("ca.pem", "cert.pem", "key.pem"))
    shop = shutil.copytree(shop_folder, folder / "shop", symlinks=True)
    built(shop, {"bot.yaml": (shop / "bot.yaml").read_text() + INBOX})
    issued = authority.issue_cert("127.0.0.1", "localhost")
    authority.cert_pem.write_to_path(ca)
    issued.cert_chain_pems[0].write_to_path(cert)
    issued.private_key_pem.write_to_path(key)
    context = ssl.create_default_context(cafile=ca)
    context.load_cert_chain(cert, key)
    context.set_alpn_protocols(["h2"])
    settings = {"API_KEYS": f"sdk:{KEY}", "TLS_CERT": cert, "TLS_KEY": key, "TLS_CLIENT_CA": ca}
    environment = {f"BOTMUX_{name}": value for name, value in settings.items()}
    with (
        serving(shop, "--no-build", "--state", folder / "state", "--http-port", 0, env=environment) as process,
        closing(Relay(process.address, context)) as relay,
    ):
        # Node.js checks a certificate against a name, not an address.
        named = process.address.replace("127.0.0.1", "localhost")
        told = {"ROUTER": named, "RELAY": relay.address, "API_KEY": KEY, "CA": ca, "CERT": cert, "KEY": key}
        yield Router(told, relay, folder / "state")
