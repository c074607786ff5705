"""LearningService. Its handlers are the learner's, which `botmux gaps` also uses with no server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from botmux.admin.api.router import Router
from botmux.admin.learning.learner import open_learner
from botmux.runtime.rpc.api import Api
from botmux.v1 import learning_pb2


@asynccontextmanager
async def learning_api(router: Router) -> AsyncIterator[Api]:
    async with open_learner(router.assistant, router.release, serving=True) as learner:
        yield Api(learning_pb2.DESCRIPTOR.services_by_name["LearningService"], learner, "admin")
