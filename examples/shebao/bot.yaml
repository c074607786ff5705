# 所有设置都可以省略，完整列表见 docs/content.md。
synonyms:
  社保: [社会保险, 五险]
  社保卡: [社会保障卡]
  医保: [医疗保险]

kg:
  sheets:
    # 内部备注 没有列出，所以不会发布。
    - file: halls.csv
      subject: 名称
      aliases: 别名
      columns: [所在区, 地址, 电话, 办公时间, 窗口数, 周六开放, 可办业务]
  relations:
    可办业务:
      reply: "{subject}可以办理{object}。"
      reverse_reply: "{object}可以在{subject}办理。"
