"""What a person's name looks like in folded text, and how people lead up to one."""

import re

from botmux.language.lexicon.stop_words import STOP_WORDS, word_set

# In a slot's name, label or question, these say that it is for a person's name.
ASKS_FOR_NAME = re.compile(
    r"\b(?:(?:your|full|first|last|customer|contact|guest|patient|recipient|whose|what)(?:'s)? name|surname)\b"
    r"|姓名|贵姓|[您你]的?(?:名字|叫什么)|称呼|(?:收件|收货|寄件|联系)人(?!的?(?:电话|手机|地址|邮箱))"
)
# These announce a name wherever they stand.
INTRODUCES_NAME = re.compile(
    r"(?:(?:my|the|his|her) )?(?:(?:full|first|last) )?(?:sur)?name(?: is |'s |: ?)|i'm called |i go by "
    r"|(?:(?:put )?it(?:'s| is)? )?(?:under|in) the name (?:of )?"
    r"|我?的?(?:名字|姓名)(?:是|叫|: ?)?|我叫|(?:免贵|我)姓"
    r"|(?:收件|收货|寄件|联系)人(?:是|叫|: ?)?"
)
# These do so only where a name is expected.
MAY_INTRODUCE_NAME = re.compile(
    r"(?:(?:you can|just|please|people|they) )*call me (?!back|later|now|to(?:day|morrow|night))|你?就?叫我"
    r"|i'm |im |i am |this is |(?:(?:put )?it(?:'s| is)? )?under |for |我是|本人|[是叫姓]|写"
)
AFTER_NAME = re.compile(r"(?: is (?:my|the) name| here| speaking| is fine|收|就好了?)$")

# The commonest family names.
_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范"
    "汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严欧莫孔向常汤康易乔赖文施洪辛柯庄温牛樊葛"
    "邢安齐伍庞颜倪聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游靳管柴蒙鲍华"
    "喻祁蒲房滕屈饶解牟艾尤阳时穆农司卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞姬师仇"
    "栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池查麻苑迟邝官封谈匡鞠惠荆乐冀郁胥南班储栗燕楚鄢劳谌奚皮粟冼蔺楼盘满闻厉伊仝傅"
    "萧阎"
)
_DOUBLE_SURNAMES = ("欧阳", "司马", "上官", "诸葛", "司徒", "东方", "慕容", "皇甫", "夏侯", "令狐", "尉迟", "长孙")
_CHINESE = re.compile(r"[\u3400-\u9fff]{1,4}|[\u3400-\u9fff]+(?:[·.][\u3400-\u9fff]+)+")
_NOT_IN_CHINESE_NAME = re.compile("[我你不没了吗呢的是么]|(?<=.)[省市区县路街号]$")
_LATIN_WORD = r"[^\W\d_\u3400-\u9fff]+"
_LATIN = re.compile(rf"{_LATIN_WORD}(?:(?:['\-]|\.? |\.){_LATIN_WORD}){{0,5}}\.?")
_ALSO_NAMES = word_set("a an do he may so to will")


def is_name(text: str) -> bool:
    if _CHINESE.fullmatch(text):
        called = text[0] in _SURNAMES or (text[0] in "小老阿" and len(text) == 2) or not text.isalpha()
        fits = text.startswith(_DOUBLE_SURNAMES) or (called and (len(text) < 4 or not text.isalpha()))
        return fits and not _NOT_IN_CHINESE_NAME.search(text)
    return bool(_LATIN.fullmatch(text)) and (STOP_WORDS - _ALSO_NAMES).isdisjoint(text.split())
