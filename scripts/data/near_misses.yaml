# Model-written material for made-up FAQs whose entries differ in one detail. Public intent data has none: there,
# another noun is the same entry. An entry is a subject and an aspect. An aspect's wordings are separated by |,
# a subject's aliases by /, and subjects that are easily confused share a line.
zh:
  before: ["", "", "", "", "", "请问", "想问一下", "麻烦问下，", "我想知道", "咨询一下", "问一下，"]
  after: ["", "", "？", "？", "？", "呢？", "啊", "，谢谢", "，急"]
  details: ["", "老人", "学生/在校生", "小孩/儿童/孩子", "外地人/非本地户口", "冬天/冬季", "晚上/夜里", "周末/双休日", "在国外/出国后", "新用户", "3年以上", "5年以上", "第一次/首次"]
  kinds:
    - subjects:
        - 自动续费/自动续订, 自动还款, 自动转账, 免密支付/小额免密
        - 国际漫游/境外漫游, 国际长途, 国内漫游, 来电显示, 呼叫转移/来电转接
        - 信用卡, 储蓄卡/借记卡, 白金信用卡, 联名信用卡, 附属卡/副卡
        - 住房公积金/公积金, 公积金贷款, 商业贷款/商贷, 助学贷款, 汽车贷款/车贷
        - 居住证, 临时居住证, 身份证, 临时身份证, 护照, 港澳通行证
        - 网上银行/网银, 手机银行, 企业网银, 短信提醒/短信通知
        - 家庭宽带, 企业宽带, 500M宽带, 1000M宽带, 5G套餐, 4G套餐
        - 电子发票, 纸质发票, 增值税专用发票/专票, 增值税普通发票/普票
        - 超级会员, 黄金会员, 联合会员, 学生会员
        - 交强险, 车损险, 意外险/意外伤害保险, 旅游意外险, 运费险
      aspects:
        - "{}怎么开通|如何开通{}|{}的开通方法|我想开通{}该怎么操作|怎样才能开启{}|开通{}的步骤是什么"
        - "{}怎么取消|如何关闭{}|{}不想要了怎么退|取消{}的方法|怎样停用{}|我要关掉{}该怎么弄"
        - "{}多少钱|{}怎么收费|{}的费用是多少|办{}要花多少钱|{}收费标准|{}的价格是多少"
        - "{}多久能办好|办{}需要多长时间|{}要等几天|{}几天能下来|办理{}一般要多久"
        - "办{}需要什么材料|{}要带哪些资料|申请{}需要准备什么|办理{}所需的证件有哪些|{}需要提交啥材料"
        - "{}的申请条件是什么|办{}有什么要求|满足什么条件才能申请{}|申请{}需要哪些条件|{}有啥门槛"
        - "什么是{}|{}是什么|{}是什么意思|{}指的是什么|介绍一下{}|啥叫{}"
        - "{}在哪里办理|去哪儿办{}|{}的办理地点|什么地方可以办{}|办{}要到哪里"
        - "{}为什么申请失败|{}没通过是什么原因|为啥我的{}被拒了|{}办不下来是怎么回事"
        - "{}有什么好处|{}有哪些作用|办了{}有什么用|{}的优势是什么|{}有啥用处"
        - "{}可以在网上办吗|{}能不能线上办理|{}是否支持在线申请|网上能办{}吗"
        - "{}的进度怎么查|如何查询{}办理进度|怎么看{}办到哪一步了|{}进度查询方法"
        - "{}有效期多久|{}能用多长时间|{}什么时候到期|{}的有效期是几年"
        - "{}需要注意什么|{}有哪些注意事项|使用{}要注意哪些问题|{}有什么要留意的"
    - subjects:
        - 空气净化器, 车载空气净化器, 加湿器, 除湿机/抽湿机, 净水器/净水机
        - 电热水器, 燃气热水器, 太阳能热水器, 电热水壶/烧水壶, 电热毯/电褥子
        - 滚筒洗衣机, 波轮洗衣机, 烘干机/干衣机, 洗碗机
        - 星河X3手机, 星河X5手机, 星河平板, 星河手表, 蓝牙耳机/无线耳机
        - 防晒霜, 防晒喷雾, 保湿面霜, 美白精华液, 染发剂/染发膏
        - 含氯消毒液, 洗衣凝珠, 管道疏通剂, 除甲醛喷雾, 电蚊香液
        - 电动自行车/电瓶车, 电动滑板车, 平衡车, 跑步机, 椭圆机
        - 脱脂奶粉, 全脂奶粉, 羊奶粉, 冻干咖啡, 普洱熟茶, 普洱生茶
      aspects:
        - "{}怎么用|{}的使用方法|如何正确使用{}|{}应该怎样使用|{}的用法是什么"
        - "{}多少钱|{}的价格是多少|{}卖多少钱|买{}要花多少|{}什么价位"
        - "{}效果怎么样|{}好用吗|{}的效果好不好|{}管用吗|{}效果如何"
        - "{}有什么坏处|{}有哪些危害|用{}有什么不好的影响|{}的害处是什么"
        - "{}可以长期用吗|{}能一直用吗|长期使用{}行不行|{}能不能长时间使用"
        - "{}怎么保存|{}应该如何存放|{}的保存方法|怎样存放{}比较好"
        - "{}哪个牌子好|什么品牌的{}比较好|{}推荐什么牌子|买{}选哪个品牌"
        - "{}在哪里买|哪儿有卖{}的|{}去什么地方能买到|哪里可以购买{}"
        - "{}可以带上飞机吗|坐飞机能带{}吗|{}能不能带上飞机|乘飞机是否允许携带{}"
        - "{}可以带上高铁吗|坐高铁能带{}吗|{}能不能带上高铁|乘高铁是否允许携带{}"
        - "{}是什么做的|{}的材料有哪些|{}是用什么制成的|{}的原料是什么"
        - "{}能退货吗|{}可以退吗|买的{}能不能退掉|{}是否支持退货"
        - "{}保修多久|{}的保修期是多长时间|{}质保几年|{}保修期限"
    - subjects:
        - 发动机异响, 发动机抖动, 发动机漏油, 变速箱漏油, 变速箱异响, 刹车异响
        - 电脑蓝屏, 电脑黑屏, 电脑死机/电脑卡死, 手机黑屏, 手机发烫/手机发热
        - 墙面开裂/墙面裂缝, 墙面发霉, 外墙渗水, 卫生间渗水/厕所渗水, 地板起拱
        - 月季黄叶, 月季烂根, 绿萝黄叶, 兰花烂根, 多肉徒长
        - 空调不制冷, 空调不制热, 空调漏水/空调滴水, 冰箱不制冷, 冰箱结冰
        - 账号被盗, 账号被冻结/账号被封, 信用卡逾期, 房贷逾期, 快递丢失/快递丢了, 快递破损
        - 间歇性断网, 网络延迟高, 路由器掉线, 持续性耳机杂音, 间歇性耳机杂音
      aspects:
        - "{}怎么办|{}该如何处理|{}怎么解决|遇到{}应该怎么做|{}的解决方法|{}了咋办"
        - "{}是什么原因|为什么会{}|{}是怎么回事|什么原因导致{}|{}是怎么引起的|{}的原因有哪些"
        - "{}有什么表现|{}有哪些迹象|{}会出现什么现象|{}的特征是什么"
        - "{}严重吗|{}要紧吗|{}问题大不大|{}是不是很严重"
        - "{}能修好吗|{}可以恢复吗|{}还能不能彻底解决|{}是否可以修复"
        - "怎么预防{}|如何避免{}|{}的预防措施有哪些|怎样防止{}"
        - "{}有什么后果|{}会造成什么影响|{}会带来哪些危害|{}的影响是什么"
        - "{}要花多少钱|处理{}的费用是多少|{}大概需要多少费用|解决{}贵不贵"
        - "{}多久能恢复|{}需要多长时间才能好|{}几天能解决|{}一般多久能弄好"
        - "{}应该找谁|{}找哪个部门|{}该联系什么人|{}要找谁处理"
        - "{}怎么检查|如何判断是不是{}|{}要做什么检测|怎样确定是{}"
en:
  before: ["", "", "", "", "", "", "quick question, ", "can you tell me ", "i was wondering ", "i'd like to know ", "sorry, "]
  after: ["", "", "?", "?", "?", " please", "? thanks"]
  details: ["", "for students/as a student", "for children/for kids", "for pensioners/for seniors", "abroad/overseas", "at weekends/on the weekend", "in winter", "after 30 days", "after 90 days", "for a business/for my company"]
  kinds:
    - subjects:
        - auto-renewal/automatic renewal, autopay/automatic payments, paperless billing/e-billing, two-factor authentication/2fa
        - international roaming, international calling, call forwarding/call divert, voicemail, caller id
        - a residence permit, a work permit, a parking permit, a passport, a driving licence/a driver's license
        - the family plan, the student plan, the premium plan, the 50gb plan, the 100gb plan
        - home insurance/house insurance, car insurance/auto insurance, pet insurance, travel insurance
        - parental leave, sick leave, unpaid leave, remote work/working from home
        - express shipping/express delivery, store pickup/click and collect, gift wrapping, freight shipping
      aspects:
        - "how do i get {}|how can i sign up for {}|i want to set up {}|what are the steps to apply for {}|how to enable {}"
        - "how do i cancel {}|i want to stop {}|how can i get rid of {}|how to turn off {}|i don't need {} any more"
        - "how much is {}|what does {} cost|what is the price of {}|what's the fee for {}|how much will i pay for {}"
        - "how long does it take to get {}|when will {} be ready|what's the waiting time for {}|how soon can i have {}"
        - "what documents do i need for {}|what paperwork is required for {}|which papers should i bring for {}"
        - "who is eligible for {}|do i qualify for {}|what are the requirements for {}|who can get {}"
        - "what is {}|what does {} mean|explain {}|tell me about {}"
        - "why was {} refused|my application for {} was rejected, why|what's the reason i was denied {}"
        - "when does {} expire|how long is {} valid|how long does {} last|what's the end date of {}"
        - "can i transfer {} to someone else|is {} transferable|can another person take over {}"
    - subjects:
        - the air purifier, the humidifier, the dehumidifier, the water filter
        - the gas heater, the electric heater, the electric blanket, the kettle
        - the washing machine/the washer, the tumble dryer/the dryer, the dishwasher, the fridge/the refrigerator
        - the x3 phone, the x5 phone, the x5 tablet, the wireless earbuds/the bluetooth earphones
        - the electric bike/the e-bike, the electric scooter, the treadmill, the rowing machine
        - the leather sofa/the leather couch, the fabric sofa, the oak table, the glass table
      aspects:
        - "how do i use {}|how does {} work|instructions for {}|what's the right way to operate {}"
        - "how much is {}|what does {} cost|price of {}|how much do you charge for {}"
        - "how do i clean {}|what's the best way to wash {}|cleaning instructions for {}|how should {} be cleaned"
        - "how big is {}|what size is {}|what are the dimensions of {}|measurements of {}"
        - "how heavy is {}|what does {} weigh|what's the weight of {}"
        - "can i return {}|i want to send {} back|is {} returnable|how do i get a refund for {}"
        - "how long is the warranty on {}|is {} under guarantee|what warranty comes with {}"
        - "is {} in stock|do you have {} available|can i buy {} now|is {} sold out"
        - "is {} safe|are there any risks with {}|could {} be dangerous"
        - "what is {} made of|which materials are used in {}|what material is {}"
    - subjects:
        - an oil leak, a coolant leak, engine noise, brake noise/squeaky brakes, a flat battery/a dead battery
        - a blue screen, a black screen, a frozen screen, error 502, error 403
        - a blocked drain/a clogged drain, a blocked toilet, a leaking roof, a leaking tap/a dripping faucet, mould/mold
        - a lost parcel/a missing package, a damaged parcel, a late parcel/a delayed package, a hacked account, a suspended account
      aspects:
        - "how do i fix {}|what should i do about {}|how to deal with {}|i have {}, help|what's the solution for {}"
        - "what causes {}|why do i have {}|what's the reason for {}|where does {} come from"
        - "how do i prevent {}|how can i avoid {}|ways to stop {} from happening"
        - "is {} serious|should i worry about {}|how bad is {}"
        - "who do i contact about {}|who deals with {}|who should i call for {}"
        - "how much does it cost to sort out {}|what will {} cost me|is {} expensive to fix"
        - "how can i tell if it's {}|what are the signs of {}|how do i recognise {}"
