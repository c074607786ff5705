"""Closed classes of words in both languages. They say nothing about any subject."""

import re

from botmux.language.phrases import PhraseFinder

# Words that carry the form of a question and not its subject.
NON_CORE = frozenset(
    [
        "a",
        "about",
        "after",
        "all",
        "also",
        "am",
        "an",
        "and",
        "any",
        "anything",
        "are",
        "as",
        "at",
        "be",
        "because",
        "been",
        "before",
        "being",
        "but",
        "by",
        "can",
        "could",
        "did",
        "do",
        "does",
        "doing",
        "for",
        "from",
        "get",
        "gets",
        "getting",
        "got",
        "had",
        "has",
        "have",
        "having",
        "he",
        "hello",
        "help",
        "her",
        "here",
        "hi",
        "him",
        "his",
        "how",
        "i",
        "i'd",
        "i'll",
        "i'm",
        "i've",
        "if",
        "in",
        "into",
        "is",
        "it",
        "it's",
        "its",
        "just",
        "kindly",
        "know",
        "let",
        "like",
        "may",
        "me",
        "might",
        "much",
        "must",
        "my",
        "need",
        "needs",
        "of",
        "ok",
        "okay",
        "on",
        "one",
        "or",
        "our",
        "please",
        "possible",
        "shall",
        "she",
        "should",
        "so",
        "some",
        "something",
        "tell",
        "than",
        "thank",
        "thanks",
        "that",
        "that's",
        "the",
        "their",
        "them",
        "then",
        "there",
        "there's",
        "these",
        "they",
        "this",
        "those",
        "to",
        "too",
        "us",
        "very",
        "want",
        "wanted",
        "was",
        "way",
        "we",
        "were",
        "what",
        "what's",
        "whats",
        "when",
        "where",
        "which",
        "who",
        "why",
        "will",
        "wish",
        "with",
        "wonder",
        "wondering",
        "would",
        "you",
        "your",
        "no",
        "not",
        "don't",
        "doesn't",
        "didn't",
        "can't",
        "cannot",
        "won't",
        "isn't",
        "aren't",
        "hasn't",
        "haven't",
        "的",
        "地",
        "得",
        "了",
        "着",
        "过",
        "吗",
        "呢",
        "吧",
        "啊",
        "呀",
        "哦",
        "啦",
        "嘛",
        "么",
        "是",
        "在",
        "有",
        "和",
        "与",
        "及",
        "或",
        "或者",
        "还是",
        "也",
        "还",
        "就",
        "都",
        "又",
        "才",
        "很",
        "太",
        "个",
        "一个",
        "一下",
        "一些",
        "下",
        "些",
        "我",
        "我们",
        "我的",
        "你",
        "你们",
        "您",
        "他",
        "她",
        "它",
        "这",
        "那",
        "这个",
        "那个",
        "这些",
        "这样",
        "这种",
        "请",
        "请问",
        "问",
        "问下",
        "咨询",
        "麻烦",
        "帮",
        "帮忙",
        "帮我",
        "给",
        "把",
        "被",
        "对",
        "从",
        "到",
        "向",
        "为",
        "想",
        "要",
        "想要",
        "需要",
        "应该",
        "该",
        "能",
        "能够",
        "可以",
        "可",
        "会",
        "能否",
        "是否",
        "是不是",
        "能不能",
        "可不可以",
        "有没有",
        "会不会",
        "知道",
        "告诉",
        "了解",
        "谢谢",
        "一般",
        "通常",
        "到底",
        "具体",
        "什么",
        "啥",
        "怎么",
        "怎样",
        "如何",
        "咋",
        "怎么样",
        "怎么办",
        "哪",
        "哪些",
        "哪个",
        "哪里",
        "哪儿",
        "哪种",
        "多少",
        "几",
        "为什么",
        "为何",
        "谁",
        "不",
        "没",
        "没有",
        "进行",
        "才能",
        "时",
        "时候",
        "后",
        "的话",
    ]
)

NEGATION = re.compile(
    r"\b(?:no|not|never|cannot|cant|dont|didnt|doesnt|wont|isnt|without|unable)\b|n't\b"
    r"|(?<![能可是会要用行好对有])[不没]|(?<![区特分类级性识告])别|无法|未(?!来)"
)

# What a question asks for. A question may be of several kinds.
QUESTION_KINDS = tuple(
    re.compile(pattern)
    for pattern in (
        r"\bwhy\b|how come|\breasons?\b|\bcaus|为什么|为何|为啥|原因|怎么回事|咋回事|引起|导致|造成",
        r"\bhow (?:do|to|can|should|would|does)|\bsteps\b|\bway to|what (?:should|can|do) i do"
        r"|怎么(?!回事|样)|怎样|如何|咋(?!回)|方法|办法|步骤|流程",
        r"\bwhen\b|how (?:long|soon|often|many (?:day|week|hour))|what time|多久|时候|多长时间|几天|几点|何时|多少天",
        r"\bwhere\b|哪里|哪儿|在哪|去哪|地方|地址",
        r"how much|\b(?:costs?|fees?|price|charges?|free)\b|多少钱|费用|价格|收费|免费|贵",
        r"\bwho\b|谁|哪些人|什么人",
        r"^what(?: is|'s)|\bmean|什么是|是什么\W*$|什么意思|是指|什么叫|啥是",
        r"^(?:can|could|may|is|are|does|do|will)\b|\bpossible\b|吗|能否|是否|能不能|可不可以|是不是|会不会|有没有",
        r"\bdifferen|\bversus\b|\bvs\b|\bcompare|区别|不同|差别|哪个好|一样",
        r"\bwhich\b|what kinds?|哪些|有什么|有啥|哪种|哪几",
    )
)

# Each line is two sides that an encoder puts close together and a customer never means alike.
_OPPOSITES = """
    enable enabled activate turn_on switch_on | disable disabled deactivate turn_off switch_off
    subscribe sign_up opt_in | unsubscribe opt_out
    install | uninstall
    lock block freeze | unlock unblock unfreeze
    link pair connect | unlink unpair disconnect
    add | remove delete
    open | close
    increase raise | decrease reduce lower
    upgrade | downgrade
    log_in login sign_in | log_out logout sign_out
    deposit | withdraw
    import | export
    upload | download
    maximum highest | minimum lowest
    开通 开启 打开 启用 | 关闭 关掉 停用 禁用 取消
    绑定 | 解绑 解除绑定
    注册 开户 | 注销 销户
    登录 登陆 | 退出
    安装 | 卸载
    冻结 锁定 挂失 | 解冻 解锁 解挂
    添加 增加 | 删除 移除 减少
    提高 调高 上调 | 降低 调低 下调
    升级 | 降级
    转入 存入 | 转出 取出
    导入 | 导出
    上传 | 下载
    最高 最多 上限 | 最低 最少 下限
    订阅 | 退订
"""
_SIDES = [
    (word.replace("_", " "), 2 * pair + side)
    for pair, line in enumerate(_OPPOSITES.strip().splitlines())
    for side, words in enumerate(line.split("|"))
    for word in words.split()
]
_SIDE_FINDER = PhraseFinder([word for word, _ in _SIDES])


def sides_of(folded: str) -> frozenset[int]:
    """The sides that a text takes. `side ^ 1` is the opposite one."""
    return frozenset(_SIDES[index][1] for index, _, _ in _SIDE_FINDER.longest(folded))
