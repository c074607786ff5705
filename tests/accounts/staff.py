"""Calls a server as a member of its staff."""

import re
from importlib import import_module

import grpc
import httpx
from google.protobuf.json_format import ParseDict
from google.protobuf.message_factory import GetMessageClass
from support import ROOT

PASSWORD = "correct horse battery"
ROLES = ("viewer", "agent", "editor", "admin")
# Every call in protos/, by its service and its name in HTTP.
METHODS = {
    (service.name, re.sub("(?<!^)(?=[A-Z])", "_", method.name).lower()): method
    for proto in sorted(ROOT.glob("protos/botmux/v1/*.proto"))
    for service in import_module(f"botmux.v1.{proto.stem}_pb2").DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
_HTTP = httpx.Client(timeout=600, trust_env=False)


class Person:
    """`key` is a key or a token."""

    def __init__(self, server, key=""):
        self.server, self.key = server, key
        self.headers = {"authorization": f"Bearer {key}"} if key else {}

    def at(self, server):
        return Person(server, self.key)

    def post(self, method, /, **request):
        return _HTTP.post(f"{self.server.url}/v1/{method}", json=request, headers=self.headers)

    def __call__(self, method, /, **request):
        reply = self.post(method, **request)
        assert reply.is_success, reply.text
        return reply.json()

    def over_http(self, method, /, **request):
        """The status code's name."""
        return self.post(method, **request).json().get("code", "OK")

    def over_grpc(self, name, /, **request):
        (method,) = [method for (service, own), method in METHODS.items() if own == name and service != "BotService"]
        path = f"/{method.containing_service.full_name}/{method.name}"
        message = ParseDict(request, GetMessageClass(method.input_type)()).SerializeToString()
        with grpc.insecure_channel(self.server.address) as channel:
            try:
                list(channel.stream_stream(path)(iter([message]), metadata=list(self.headers.items())))
            except grpc.RpcError as error:
                return error.code().name
        return "OK"

    def hire(self, name, role):
        """Adds an account, and signs it in."""
        self("add_account", name=name, role=f"ROLE_{role.upper()}", password=PASSWORD)
        return signed_in(self.server, name)


def signed_in(server, name, password=PASSWORD):
    return Person(server, Person(server)("sign_in", name=name, password=password)["token"])
