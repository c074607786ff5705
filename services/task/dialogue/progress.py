"""Says where a task stands, for the reports."""

from botmux.services.task.dialogue.state import Frame
from botmux.v1.answer_pb2 import (
    TASK_RESULT_ABANDONED,
    TASK_RESULT_FAILED,
    TASK_RESULT_FINISHED,
    TaskProgress,
    TaskResult,
)


def progress_of(frame: Frame, result: TaskResult.ValueType) -> TaskProgress:
    if result == TASK_RESULT_ABANDONED and frame.stage == "retry":  # The user gave up because the backend failed.
        result = TASK_RESULT_FAILED
    elif result == TASK_RESULT_ABANDONED and frame.stage == "offer" and frame.written is not None:
        result = TASK_RESULT_FINISHED  # What they came for is done, and they ignore an offer of more.
    step = f"slot:{frame.asked}" if frame.stage == "slot" else frame.stage
    return TaskProgress(task=frame.task, result=result, step=step.removesuffix("slot:"))


def waiting_progress(frame: Frame) -> TaskProgress:
    progress = progress_of(frame, TASK_RESULT_ABANDONED)
    progress.open = True
    return progress
