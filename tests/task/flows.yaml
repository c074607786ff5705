tasks:
  fault:
    title: Report a fault
    examples: [my internet is down, the broadband is not working, "no internet at [LS2 7AB](postcode)", report a fault]
    slots:
      postcode: {type: pattern, pattern: '[A-Z]{2}\d \d[A-Z]{2}', ask: "What is your postcode?"}
      phone: {type: phone, ask: "Which number shall we text?"}
    steps:
      - {call: outage, method: GET, url: "URL/outages/{postcode}"}
      - if: {outage.active: true}
        then:
          - say: There is an outage at {postcode} until {outage.until}.
          - end
      - say: There is no outage at {postcode}.
      - offer: Shall I book an engineer?
      - {call: free, method: GET, url: URL/times, query: {near: "{postcode}"}}
      - pick: visit
        from: free.times
        show: "{start}"
        ask: When suits you?
        else: [{say: We will ring you.}]
      - call: booking
        url: URL/visits
        body: {slot: "{visit}", postcode: "{postcode}"}
        idempotent: true
        on_status: {409: {slot: visit, message: That time has just been taken.}}
      - say: "{visit.engineer} is booked: {booking.reference}."
      - offer: Would you like a reminder?
        then:
          - ask: phone
          - {call: reminder, url: URL/reminders, confirm: "Shall I text {phone}?"}
          - say: We will text you.
  repair:
    title: 报修
    examples: [我要报修, "[冰箱](product)坏了，帮我报修", "[洗衣机](product)要维修", 叫师傅上门维修]
    slots:
      product: {type: choice, values: [冰箱, 洗衣机], label: 产品, ask: 哪个产品？}
    steps:
      - {call: 保修, url: URL/warranty, read_only: true}
      - if: {保修.fee: {min: 1}}
        then:
          - offer: "{product}已过保，上门费 {保修.fee} 元，还要预约吗？"
            else: [{say: 好的，不预约了。}]
      - {call: 空档, url: URL/free, read_only: true}
      - {pick: time, from: 空档, label: 上门时间, ask: 哪个时间方便？}
      - {call: 工单, url: URL/jobs}
      - {call: 师傅, url: URL/engineer, read_only: true}
      - say: 已预约，{师傅.name}会联系您。
  doctor:
    title: {en: See a doctor, zh: 预约医生}
    examples: [I need a doctor, book a doctor, 我要看医生, 帮我挂号]
    steps:
      - {call: doctors, method: GET, url: URL/doctors}
      - {pick: doctor, from: doctors, label: {en: doctor, zh: 医生}, ask: {en: "Which doctor?", zh: 哪位医生？}}
      - {call: hours, method: GET, url: "URL/hours/{doctor}"}
      - {pick: hour, from: hours, ask: {en: "When?", zh: 几点？}}
      - confirm: {en: "{doctor} at {hour}?", zh: "{doctor}，{hour}，对吗？"}
  refund:
    title: Get a refund
    examples: [I want a refund, "refund order [KD2048](order)", "refund [KD1234](order) please", give me my money back]
    slots:
      order: {type: pattern, pattern: 'KD\d{4}', ask: "Which order?"}
    steps:
      - call: found
        method: GET
        url: URL/orders/{order}
        on_status: {404: {slot: order, message: "There is no order {order}."}}
      - if: {found.total: {min: 500}}
        then: [{say: That needs a manager.}, handoff]
      - goto: pay_back
        with: {amount: "{found.total}"}
  pay_back:
    title: Pay it back
    slots:
      order: {type: pattern, pattern: 'KD\d{4}', ask: "Which order?"}
      amount: {type: money, ask: "How much?"}
    action: {url: "URL/orders/{order}/refunds", method: POST, body: {amount: "{amount}"}}
    reply: Refunded {amount}.
  note:
    title: Leave a note
    examples: [leave a note for the driver, I want to leave a note, add a delivery note]
    slots:
      text: {ask: "What shall it say?", takes_questions: true}
      copies: {type: number, default: 2}
      urgent: {type: yes_no, default: "no"}
      floor: {type: number}
    action:
      method: put
      url: URL/notes/{text}?fixed=1
      query: {q: "{text}", floor: "{floor}"}
      headers: {Authorization: "Bearer ${NOTES_TOKEN}", X-Note: "{text}"}
      body:
        note: {text: "It says: {text}", copies: "{copies}", as_text: "{copies:text}", urgent: "{urgent}"}
        floor: "{floor}"
        fixed: [5, "5", true, 007]
      success: {code: 1}
      on_status: {410: empty}
    reply: Noted.
  subscribe:
    examples: ["subscribe [jo@example.com](email) to the newsletter", sign me up for the newsletter]
    slots:
      email: {type: email, ask: "Which address?"}
    action: {url: URL/subscribers, form: {email: "{email}", list: news & offers}}
