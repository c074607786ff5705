tasks:
  repair:
    title: 预约上门维修
    examples: [我要报修, 预约上门维修, 帮我安排师傅来修, 家电坏了要维修]
    slots:
      day: {type: date, ask: 哪天上门方便？}
    reply: 已为您预约{day}上门。
