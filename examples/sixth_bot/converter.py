"""A bot of your own: it converts lengths, and joins the routing through bot.yaml alone.

    python examples/sixth_bot/converter.py 50070

It uses nothing but gRPC and the stubs of protos/botmux/v1/bot.proto, so the same can be written in any language.
"""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import grpc

from botmux.v1 import answer_pb2, bot_pb2, bot_pb2_grpc

METRES = {"inches": 0.0254, "feet": 0.3048, "cm": 0.01, "metres": 1.0}
UNIT = "|".join(METRES)
AMOUNT = re.compile(rf"(\d{{1,9}}(?:\.\d+)?) ?({UNIT})\b")
WORDINGS = ("what is {n} {a} in {b}", "convert {n} {a} to {b}", "how many {b} is {n} {a}", "{n} {a} in {b} please")


class Converter(bot_pb2_grpc.BotServiceServicer):
    def Describe(self, request: bot_pb2.DescribeRequest, context: object) -> bot_pb2.DescribeResponse:
        examples = [
            text.format(n=n, a=a, b=b) for text in WORDINGS for a, b in permutations(METRES, 2) for n in (3, 45)
        ]
        return bot_pb2.DescribeResponse(name="converter", examples=examples, generated=True)

    def Propose(self, request: bot_pb2.ProposeRequest, context: object) -> bot_pb2.ProposeResponse:
        amount = AMOUNT.search(request.analysis.query)
        target = re.search(rf"\b({UNIT})\b", AMOUNT.sub("", request.analysis.query))
        if not amount or not target:
            return bot_pb2.ProposeResponse(outcome=answer_pb2.OUTCOME_DECLINED)
        text = f"{amount[0]} is {float(amount[1]) * METRES[amount[2]] / METRES[target[1]]:.4g} {target[1]}."
        candidate = answer_pb2.Candidate(id="length", text=text, confidence=0.95)
        return bot_pb2.ProposeResponse(outcome=answer_pb2.OUTCOME_ANSWERED, text=text, candidates=[candidate])


if __name__ == "__main__":
    server = grpc.server(ThreadPoolExecutor(4))
    # The other calls may be left out. Commit is only for a proposal with an action, and this bot makes none.
    bot_pb2_grpc.add_BotServiceServicer_to_server(Converter(), server)  # type: ignore[abstract]
    port = server.add_insecure_port(f"127.0.0.1:{sys.argv[1]}")
    server.start()
    print(f"converter is serving on 127.0.0.1:{port}", flush=True)
    server.wait_for_termination()
