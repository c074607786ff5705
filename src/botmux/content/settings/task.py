"""Settings for tasks."""

from typing import Annotated

from pydantic import AfterValidator, Field

from botmux.content.settings.base import SettingsSection, Wording, saying
from botmux.language.values.time_zones import time_zone


def _known_zone(name: str) -> str:
    if name:
        time_zone(name)
    return name


class TaskReplies(SettingsSection):
    """What the task bot says in its own words. A replacement may use the {names} that its default does."""

    done: Wording = saying("已为您办好。", "Done.")
    confirm: Wording = saying(
        "请确认：{task}\n{slots}\n确认办理吗？", "Please check: {task}\n{slots}\nShall I go ahead?"
    )
    ended: Wording = saying("好的。", "OK.")
    to_be_sure: Wording = saying("再跟您确认一下。", "Just to be sure.")
    yes_or_no: Wording = saying("请回答“是”或“否”。", "Please answer yes or no.")
    what_to_change: Wording = saying(
        "需要修改哪一项？不想办理请说“算了”。", 'What should I change? Or say "never mind" to stop.'
    )
    ask: Wording = saying("请问{slot}是什么？", "What should the {slot} be?")
    changed: Wording = saying("好的，{slot}已改为{value}。", "OK, the {slot} is now {value}.")
    kept: Wording = saying("{slot}仍为{value}。", "The {slot} is still {value}.")
    locked: Wording = saying("{slot}不能在对话中修改。", "The {slot} can't be changed in this chat.")
    already_sent: Wording = saying("{slot}已经提交，不能再修改。", "The {slot} has been sent, so I can't change it.")
    needs_client: Wording = saying(
        "办理这项业务需要您的{slot}，请先登录。", "I need your {slot} for that. Please sign in first."
    )
    why: Wording = saying("办理“{task}”需要您的{slot}。", 'I need the {slot} to go on with "{task}".')
    why_confirm: Wording = saying("您确认之后，我才会办理。", "I do nothing until you have agreed to it.")
    waiting: Wording = saying("好的，不着急。", "Take your time.")
    not_understood: Wording = saying("抱歉，我没看明白。", "Sorry, I didn't get that.")
    no_answer: Wording = saying("抱歉，这个问题我答不上来。", "Sorry, I can't answer that one.")
    invalid: Wording = saying("这不是有效的{slot}。", "That isn't a valid {slot}.")
    ambiguous_date: Wording = saying(
        "这个日期有两种读法，请写明几月几日。", "That date can be read two ways. Please name the month."
    )
    propose: Wording = saying("{slot}填“{value}”，可以吗？", 'Shall I put "{value}" as the {slot}?')
    not_exact: Wording = saying("我需要确切的{slot}。", "I need the exact {slot}.")
    ruled_out: Wording = saying("好的，不选这个。", "OK, not that one.")
    several: Wording = saying("{slot}一次只能填一个。", "I can take only one {slot} at a time.")
    unclear: Wording = saying("我不确定您说的{slot}是什么。", "I'm not sure which {slot} you mean.")
    choices: Wording = saying("可选：{choices}。", "The choices are: {choices}.")
    pick_one: Wording = saying("请从列表中选择一项。", "Please choose one from the list.")
    more: Wording = saying("说“更多”可以看其他选项。", 'Say "more" to see others.')
    no_more: Wording = saying("目前只有这些。", "Those are all that there are.")
    none_suits: Wording = saying("都不合适", "None of these")
    not_listed: Wording = saying("抱歉，没有这个选项。", "Sorry, that isn't available.")
    no_longer_listed: Wording = saying("{value}已经不能选了。", "{value} is no longer available.")
    nothing_to_pick: Wording = saying("抱歉，目前没有可选的。", "Sorry, there is nothing to choose from just now.")
    too_low: Wording = saying("{slot}不能少于{limit}。", "The {slot} must be at least {limit}.")
    too_high: Wording = saying("{slot}不能超过{limit}。", "The {slot} can be at most {limit}.")
    too_early: Wording = saying("{slot}不能早于{limit}。", "The {slot} can't be before {limit}.")
    too_late: Wording = saying("{slot}不能晚于{limit}。", "The {slot} can't be after {limit}.")
    too_short: Wording = saying("{slot}至少要有{limit}个字。", "The {slot} needs at least {limit} characters.")
    too_long: Wording = saying("{slot}不能超过{limit}个字。", "The {slot} can have at most {limit} characters.")
    not_whole: Wording = saying("{slot}必须是整数。", "The {slot} must be a whole number.")
    wrong_currency: Wording = saying("{slot}只能以{limit}计。", "The {slot} must be in {limit}.")
    offer_person: Wording = saying("需要为您转接人工客服吗？", "Would you like to talk to a person?")
    stopped: Wording = saying("好的，不办理了，没有做任何更改。", "OK, I've stopped. Nothing was changed.")
    stopped_after_write: Wording = saying(
        "好的，就到这里。已经办好的仍然有效。", "OK, I've stopped. What was done stands."
    )
    dropped: Wording = saying(
        "同时办理的事项太多，“{dropped}”已关闭，需要时请重新告诉我。",
        'Too many things are open at once, so I have closed "{dropped}". Ask for it again if you need it.',
    )
    resume: Wording = saying("还要继续办理“{task}”吗？", 'Shall we go back to "{task}"?')
    back: Wording = saying("我们继续“{task}”。", 'Back to "{task}".')
    no_details: Wording = saying("已为您办好，但没能取得详细信息。", "That is done, but I couldn't get the details.")
    restarted: Wording = saying(
        "抱歉，服务刚刚更新，之前的办理没能继续。请重新告诉我您要办什么。",
        "Sorry, this service was just updated and I couldn't carry on where we were."
        " Please tell me again what you need.",
    )
    failed: Wording = saying(
        "抱歉，系统出了问题，这次没有办成。您填的信息都还在，要再试一次吗？",
        "Sorry, that didn't go through because of a problem on our side. I still have your details. Shall I try again?",
    )
    unknown: Wording = saying(
        "抱歉，系统没有给出结果，我无法确定是否已经办成，已登记请工作人员核实。要再试一次吗？",
        "Sorry, I got no result, so I can't tell whether that went through. It is listed for our staff to check."
        " Shall I try again?",
    )
    not_again: Wording = saying(
        "抱歉，系统没有给出结果，我无法确定是否已经办成。为避免重复办理，我不再提交，已登记请工作人员核实。",
        "Sorry, I got no result, so I can't tell whether that went through. I won't send it again, in case it did."
        " It is listed for our staff to check.",
    )
    lookup_failed: Wording = saying(
        "抱歉，接下来需要的信息没有查到。要再试一次吗？",
        "Sorry, I couldn't look up what comes next. Shall I try again?",
    )
    still_failing: Wording = saying("抱歉，还是没有办成。", "Sorry, it still didn't go through.")
    still_unknown: Wording = saying(
        "抱歉，我仍无法确定是否已经办成。", "Sorry, I still can't tell whether it went through."
    )
    refused: Wording = saying("抱歉，这项业务无法办理。", "Sorry, that can't be done.")
    updated: Wording = saying(
        "服务刚刚更新，上一个问题不用回答了。", "This service was just updated, and I no longer need that."
    )
    unsettled: Wording = saying(
        "刚才的请求可能已经生效，所以现在不能修改。", "The request may already have gone through, so I can't change it."
    )
    left_unknown: Wording = saying(
        "好的，不再重试。刚才的请求可能已经生效，已登记请工作人员核实。",
        "OK, I won't try again. The request may have gone through, and it is listed for our staff to check.",
    )


class TaskSettings(SettingsSection):
    # For a request that names none. By default Asia/Shanghai if the bot's first language is Chinese, else UTC.
    time_zone: Annotated[str, AfterValidator(_known_zone)] = ""
    # Whether 3/4 is 3 April. Left out, the user is asked to name the month.
    day_first: bool | None = None
    # Failures in a row after which a person is offered. 0 is never.
    offer_person_after: int = Field(3, ge=0)
    replies: TaskReplies = Field(default_factory=TaskReplies)
