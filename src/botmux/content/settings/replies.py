"""What the router says in its own words."""

from botmux.content.settings.base import SettingsSection, Wording, saying


class Replies(SettingsSection):
    declined: Wording = saying(
        "抱歉，这个问题我还答不上来。可以换个说法再问一次。",
        "Sorry, I don't know that one. Could you put it another way?",
    )
    clarify: Wording = saying("您是想问：", "Did you mean:")
    none_of_these: Wording = saying("都不是", "None of these")
    none_fits: Wording = saying("抱歉。可以换个说法再问一次吗？", "Sorry about that. Could you put it another way?")
    partly: Wording = saying("您的问题我只能回答一部分。", "I can answer only part of that.")
    person_offer: Wording = saying("需要为您转接人工客服吗？", "Would you like to talk to a person?")
    person_button: Wording = saying("转人工", "Talk to a person")
    empty: Wording = saying(
        "抱歉，我没看明白。请用文字描述您的问题。", "Sorry, I didn't catch that. What can I help with?"
    )
    unavailable: Wording = saying(
        "抱歉，这项服务暂时不可用，请稍后再试。",
        "Sorry, that service is unavailable just now. Please try again shortly.",
    )
    cannot_go_on: Wording = saying(
        "抱歉，现在无法继续办理，刚才这句话没有被记录。请稍后再发一次。",
        "Sorry, I can't go on with that just now, and your last message was not taken. Please send it again shortly.",
    )
    handoff: Wording = saying("好的，正在为您转接人工客服。", "All right, I'm passing you to a person.")
    handoff_failed: Wording = saying(
        "抱歉，现在联系不上人工客服，请稍后再试。", "Sorry, I can't reach a person just now. Please try again shortly."
    )
    no_person: Wording = saying(
        "抱歉，这里无法转接人工客服。请告诉我您的问题，我会尽力帮您。",
        "Sorry, I can't pass you to a person here. Tell me what you need, and I'll do my best.",
    )
    agent_joined: Wording = saying("人工客服已接入。", "An agent has joined the conversation.")
    agent_left: Wording = saying(
        "客服的连接中断了，正在为您转接其他客服。", "The agent has lost their connection. I'm looking for another."
    )
    handed_back: Wording = saying(
        "人工服务已结束，接下来由我继续为您服务。", "The agent has left, and I'm back. What else can I help with?"
    )
    closed: Wording = saying(
        "本次服务已结束。如有其他问题，随时可以再问。", "This conversation is closed. Write again whenever you need us."
    )
    nobody_came: Wording = saying("抱歉，人工客服暂时都在忙。", "Sorry, nobody is free just now.")
    leave_message: Wording = saying(
        "您可以留言，并留下手机号或邮箱，客服会尽快回复您。也可以继续问我其他问题。",
        "Leave a message with your e-mail address or phone number, and our staff will reply. Or ask me something else.",
    )
    away: Wording = saying("抱歉，现在不是人工客服的工作时间。", "Sorry, our staff are away just now.")
    away_until: Wording = saying("抱歉，人工客服将于{time}上班。", "Sorry, our staff are away until {time}.")
    message_only: Wording = saying("抱歉，这里无法直接转接人工客服。", "Sorry, I can't pass you to a person here.")
    message_offer: Wording = saying("需要给人工客服留言吗？", "Would you like to leave a message for our staff?")
    message_button: Wording = saying("我要留言", "Leave a message")
    ask_contact: Wording = saying(
        "如需转告人工客服，请留下您的手机号或邮箱。",
        "To pass that on to our staff, I need your e-mail address or phone number.",
    )
    ask_message: Wording = saying(
        "好的，客服会通过 {contact} 联系您。您想转告什么？",
        "Thank you. Our staff will contact you at {contact}. What should I tell them?",
    )
    message_taken: Wording = saying(
        "已收到您的留言，客服会通过 {contact} 回复您。",
        "I've passed your message on. Our staff will reply to {contact}.",
    )
    no_message: Wording = saying("好的。还有什么可以帮您？", "All right. What else can I help with?")
    outcome_unknown: Wording = saying(
        "抱歉，我无法确定是否已经办成，已登记请工作人员核实。",
        "Sorry, I can't tell whether that went through. It is listed for our staff to check.",
    )
    old_button: Wording = saying("这个按钮属于之前的问题，已经失效。", "That button belongs to an earlier question.")
    pick_number: Wording = saying("回复数字即可选择：", "Reply with a number to choose:")
    edited: Wording = saying(
        "之前的消息无法修改。如需更正，请直接告诉我。", "I can't go back to an earlier message. Tell me what to change."
    )
    next_page: Wording = saying("（回复“第{page}页”继续查看）", '(Send "page {page}" for more.)')
    still_working: Wording = saying(
        "还在处理，请稍后回复“结果”查看。", 'This is taking a while. Send "result" in a moment to see how it went.'
    )
    write_first: Wording = saying(
        "请先发送您的问题，客服才能回复您。", "Please send your question now, so that our staff can reply."
    )
    silence: Wording = saying("您还在吗？", "Are you still there?")
    misheard: Wording = saying("抱歉，我没听清。", "Sorry, I didn't hear that clearly.")
