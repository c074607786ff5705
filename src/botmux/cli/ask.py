"""botmux ask"""

import asyncio
from argparse import ArgumentParser, Namespace

from google.protobuf.json_format import MessageToJson

from botmux.cli.talking import add_talking, asking, show
from botmux.messages import tr
from botmux.v1.router_pb2 import AskResponse


def arguments(parser: ArgumentParser) -> None:
    add_talking(parser)
    parser.add_argument("text", metavar="TEXT", help=tr("the message"))
    parser.add_argument("--json", action="store_true", help=tr("print the whole AskResponse"))
    parser.add_argument("--session", default="", metavar="ID", help=tr("go on with this conversation"))


async def _ask(options: Namespace) -> AskResponse:
    async with asking(options) as ask:
        return await ask(options.text, options.session)


def run(options: Namespace) -> None:
    response = asyncio.run(_ask(options))
    if options.json:
        print(MessageToJson(response, preserving_proto_field_name=True, ensure_ascii=False))
    else:
        show(response)
