# 格式见 docs/tasks.md。这里的 action 调用演示后端，即 botmux 源码中的 examples/backend.py。
tasks:
  book_visit:
    title: 预约到大厅办事
    examples:
      - 我要预约
      - 帮我预约一个号
      - 我想预约[明天](date)去[青禾区服务大厅](hall)
      - 预约[下周三](date)[下午三点](time)办[关系转移](service)
      - 帮我约[临江大厅](hall)[周五](date)[上午十点](time)的号
      - 我想预约办理[社保卡申领](service)
      - 约个时间去大厅办事
      - 给我挂个[后天](date)的号，手机号[13800000000](phone)
    slots:
      service:
        type: choice
        from_graph: {object_of: 可办业务}
        label: 业务
        ask: 请问要办理什么业务？
      hall:
        type: choice
        values:
          青禾区服务大厅: [青禾大厅, 青禾区, 青禾, 市民中心]
          临江区服务大厅: [临江大厅, 临江区, 临江]
          望山区服务大厅: [望山大厅, 望山区, 望山]
        label: 大厅
        ask: 想去青禾区、临江区还是望山区的大厅？
      date: {type: date, min: 今天, max: 14天后, label: 日期, ask: 想约哪一天？}
      time: {type: time, min: "09:00", max: "16:30", label: 时间, ask: 几点到？}
      phone: &phone
        type: phone
        pattern: '1\d{10}'
        label: 手机号
        ask: 请留一个手机号。
        why: 办理结果会用短信发到这个号码。
        invalid: 手机号是 1 开头的 11 位数字。
    action: {url: "http://127.0.0.1:9000/shebao/book"}
    reply: 已为您预约{date}{time}在{hall}办理{service}，预约号 {number}。

  cancel_visit:
    title: 取消预约
    examples:
      - 取消预约
      - 帮我把预约取消掉
      - 我要取消[YY2048](booking)这个预约
      - 请取消我约的号
      - 有事去不成，把预约取消吧
      - 撤销预约[YY3071](booking)
    slots:
      booking:
        type: pattern
        pattern: 'YY\d{4}'
        label: 预约号
        ask: 预约号是多少？
        invalid: 预约号是 YY 加四位数字，例如 YY2048。
    confirm: 确认取消预约 {booking} 吗？
    action: {url: "http://127.0.0.1:9000/shebao/cancel"}
    reply: 预约 {booking} 已取消。

  report_lost_card:
    title: 挂失社保卡
    examples:
      - 我要挂失社保卡
      - 社保卡丢了，帮我挂失
      - 我的社保卡被偷了
      - 社保卡丢了怎么办
      - 挂失卡号[YC20481234](card)
      - 卡找不到了，先挂失一下
      - 帮我冻结社保卡
      - 挂失社保卡，新卡寄到[青禾区示例路8号](address)
    slots:
      card: &card
        type: pattern
        pattern: 'YC\d{8}'
        label: 卡号
        ask: 社保卡号是多少？
        why: 需要用卡号找到您的卡。卡号可以在电子社保卡里查到。
        invalid: 卡号是 YC 加八位数字，例如 YC20481234。
      replace: {type: yes_no, label: 补办新卡, ask: 需要同时补办新卡吗？}
      address:
        when: {replace: yes}
        min: 5
        label: 邮寄地址
        ask: 新卡寄到什么地址？
      phone: *phone
    action: {url: "http://127.0.0.1:9000/shebao/lost"}
    reply: 社保卡 {card} 已挂失，受理号 {number}。

  card_progress:
    title: 查询制卡进度
    examples:
      - 查一下制卡进度
      - 我的新卡做好了吗
      - 补办的社保卡寄出来没有
      - 查询[YC20481234](card)的制卡进度
      - 新社保卡到哪一步了
      - 帮我看看卡办得怎么样了
    slots:
      card: *card
    action: {url: "http://127.0.0.1:9000/shebao/progress", read_only: true}
    reply: 社保卡 {card} {status}。

  # 带分支的流程，各个步骤见 docs/flows.md。
  home_visit:
    title: 申请上门服务
    examples:
      - 我要申请上门服务
      - 老人行动不便，请派人上门办理
      - 家里老人卧床，想请工作人员上门
      - 帮我安排工作人员到家里来办
      - 给卡号[YC20481234](card)申请上门服务
      - 腿脚不方便出不了门，申请上门
    slots:
      card: *card
      address: {min: 5, label: 上门地址, ask: 工作人员到哪个地址？}
      phone: *phone
    steps:
      - {call: person, url: "http://127.0.0.1:9000/shebao/person", read_only: true}
      - if: {person.age: {max: 69}, person.disabled: false}
        then:
          - offer: 上门服务只面向 70 岁以上或行动不便的参保人。要改为预约到大厅办理吗？
          - goto: book_visit
      - say: 这张卡可以申请免费上门服务。
      - ask: address
      - {call: free, url: "http://127.0.0.1:9000/shebao/times", read_only: true}
      - pick: time
        from: free.times
        label: 上门时间
        ask: 哪个时间方便？
        else:
          - say: 每天早上会放出新的时间，请明天再来看看。
      - ask: phone
      - {call: visit, url: "http://127.0.0.1:9000/shebao/home"}
      - say: 已安排工作人员在{time}上门，受理号 {visit.number}。
