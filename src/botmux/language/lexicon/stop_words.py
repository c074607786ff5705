"""Stop words. The shipped models were trained with these sets, so changing one means retraining them."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Articles, pronouns, auxiliaries, prepositions, conjunctions, particles and question words.
_CLOSED_CLASSES = word_set("""
a about am an and any are as at be been being by can could did do does for from had has have he her him his how i in
into is it its may me much my of on or our please she should so some that the their them then there these they this
those to was we were what when where which who will with would you your 一下 一个 与 个 为 么 也 了 什么 从 他 你 几
及 吗 吧 呀 呢 和 哪 哪个 哪些 哪儿 哪种 哪里 啊 啥 在 多少 她 如何 它 对 就 怎么 怎么样 怎样 您 我 我们 或 把 是
是不是 是否 有 有没有 的 被 请 请问 谁 这 这个 那 那个 都
""")
# For questions about facts. The graph and the reader each add a few of their own.
FUNCTION_WORDS = _CLOSED_CLASSES | word_set("""
many whom whose 之 于 什么样 他们 何 何时 其 几个 哪位 多久 多大 它们 所 由
""")
# Words that carry little meaning. They are down-weighted rather than dropped.
LIGHT_WORDS = word_set("""
all come give go just like need now one other really thing use want 一共 一般 下 东西 主要 做 具体 到底 大概 总共 想
现在 用 说
""")
# For matching a message with a stored question. Adds modals, courtesies and negators, which have their own features.
STOP_WORDS = _CLOSED_CLASSES | word_set("""
after all also anything aren't because before but can't cannot didn't doesn't doing don't get gets getting got hasn't
haven't having hello help here hi i'd i'll i'm i've if isn't it's just kindly know let like might must need needs no
not ok okay one possible shall something tell than thank thanks that's there's too us very want wanted way what's
whats why wish won't wonder wondering 一些 一般 下 不 为什么 为何 了解 些 会 会不会 你们 具体 到 到底 又 可 可不可以
可以 后 向 告诉 咋 咨询 哦 啦 嘛 地 太 帮 帮忙 帮我 应该 很 得 怎么办 想 想要 我的 或者 才 才能 时 时候 没 没有 的话
着 知道 给 能 能不能 能否 能够 要 该 谢谢 过 还 还是 这些 这样 这种 进行 通常 问 问下 需要 麻烦
""")
# The words of any request, whatever it asks for. Chinese is listed by character.
REQUEST_WORDS = word_set("""
a an and at be can could do don't for get have i i'd i'm in is it like me my need not of on please that the this to
want we will would you your 一 下 不 个 了 们 你 吗 吧 呀 呢 啊 帮 想 我 把 是 的 给 要 请 这 那
""")
