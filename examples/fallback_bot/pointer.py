"""A fallback bot: where nobody has an answer, it points to the nearest article, and does not repeat itself.

    python examples/fallback_bot/pointer.py 50071

In bot.yaml, `router: {fallback: 127.0.0.1:50071}`. To have an LLM or a search engine answer, call it from Propose.
Customers read whatever this bot returns, so its words are yours to check.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import grpc

from botmux.v1 import answer_pb2, bot_pb2, bot_pb2_grpc

REPLIES = {"en": "I have no answer to that, but this may help: {}", "zh": "这个问题我答不上来，可以看看：{}"}
WORTH_A_LOOK = 0.02


class Pointer(bot_pb2_grpc.BotServiceServicer):
    def Propose(self, request: bot_pb2.ProposeRequest, context: object) -> bot_pb2.ProposeResponse:
        for passage in request.passages:
            text = REPLIES[request.analysis.language].format(passage.citation.url or passage.question)
            if passage.confidence >= WORTH_A_LOOK and all(turn.reply != text for turn in request.recent_turns):
                return bot_pb2.ProposeResponse(outcome=answer_pb2.OUTCOME_ANSWERED, text=text)
        return bot_pb2.ProposeResponse(outcome=answer_pb2.OUTCOME_DECLINED)


if __name__ == "__main__":
    server = grpc.server(ThreadPoolExecutor(4))
    # A fallback bot needs no other call.
    bot_pb2_grpc.add_BotServiceServicer_to_server(Pointer(), server)  # type: ignore[abstract]
    port = server.add_insecure_port(f"127.0.0.1:{sys.argv[1]}")
    server.start()
    print(f"pointer is serving on 127.0.0.1:{port}", flush=True)
    server.wait_for_termination()
