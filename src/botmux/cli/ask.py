"""botmux ask"""

import asyncio
from argparse import Namespace

from google.protobuf.json_format import MessageToJson

from botmux.cli.talking import asking, show
from botmux.v1.router_pb2 import AskResponse


async def _ask(options: Namespace) -> AskResponse:
    async with asking(options) as ask:
        return await ask(options.text, options.session)


def run(options: Namespace) -> None:
    response = asyncio.run(_ask(options))
    if options.json:
        print(MessageToJson(response, preserving_proto_field_name=True, ensure_ascii=False))
    else:
        show(response)
