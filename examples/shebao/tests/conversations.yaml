# botmux eval . tests/conversations.yaml
now: 2027-03-10T09:00+08:00 # 星期三
actions:
  book_visit: {number: YY2048}
  report_lost_card: {number: GS1001}
  card_progress: {status: 已经寄出}

conversations:
  - name: 预约，中途改时间
    turns:
      - user: 我想预约下周三下午三点半去临江大厅
        slots: {date: 2027-03-17, time: "15:30", hall: 临江区服务大厅}
      - {user: 医疗费报销, says: 手机号}
      - {user: 为什么要手机号, says: 短信}
      - {user: 138 0000 0000, says: 确认办理吗}
      - {user: 改成晚上八点, says: 不能晚于16:30, slots: {time: "15:30"}}
      - {user: 那就上午十点吧, says: 确认办理吗, slots: {time: "10:00"}}
      - {user: 好的, calls: book_visit, says: YY2048}

  - name: 挂失，中途问别的
    turns:
      - {user: 社保卡丢了，我要挂失, says: 卡号}
      - {user: ｙｃ２０４８１２３４, slots: {card: YC20481234}}
      - {user: 要, says: 地址}
      - {user: 对了，社保余额怎么查询？, bot: faq, says: 新卡寄到什么地址, slots: {address: ""}}
      - {user: 望山区示例巷5号, slots: {address: 望山区示例巷5号}}
      - {keys: "13800000000#", says: 确认办理吗}
      - {keys: "1", calls: report_lost_card, says: GS1001}

  - name: 没让取消就不取消
    turns:
      - {user: 先别取消预约, not_says: 预约号}
      - {user: 预约取消不了, bot: faq}

  - name: 没有人工客服就不答应转接
    turns:
      - {user: 查一下制卡进度, says: 卡号}
      - {user: "123", says: 八位数字}
      - {user: "1234", says: 八位数字}
      - {user: 我不知道, not_says: 人工}
      - {user: 转人工, outcome: declined, says: 无法转接}

  - name: 上门服务，从后端给的时间里选
    actions:
      home_visit.person: {age: 82, disabled: false}
      home_visit.free: {times: [2027-03-11T09:00, 2027-03-11T14:00, 2027-03-12T09:00]}
      home_visit.visit: {number: SM1001}
    turns:
      - {user: 我要申请上门服务, says: 卡号}
      - {user: YC20481234, calls: home_visit.person, says: [可以申请, 哪个地址]}
      - {user: 望山区示例巷5号, calls: home_visit.free, says: 哪个时间}
      - {user: 明天下午吧, says: 手机号}
      - {user: "13800000000", says: "14:00"}
      - {user: 确认, calls: home_visit.visit, says: SM1001}

  - name: 不符合上门条件，改约大厅
    actions:
      home_visit.person: {age: 45, disabled: false}
    turns:
      - {user: 给卡号YC20481235申请上门服务, calls: home_visit.person, says: 改为预约}
      - {user: 好的, id: book_visit, says: 什么业务}
