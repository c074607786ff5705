"""Model-written messages that few assistants cover. They show a calibrator what "something else" looks like."""

from collections.abc import Sequence

_MESSAGES = {
    "en": """who painted the ceiling of that chapel in rome|how far away is the moon|my knee hurts when i climb stairs
    what do hedgehogs eat in winter|is it going to be a good year for wine|write a poem about the sea|who won the league last season
    how do volcanoes form|the neighbours are having a party again|i want to learn the trumpet|can you do my homework
    when did the roman empire fall|how do i get red wine out of a carpet|which planet has the most moons|my cat keeps scratching the door
    where can i see the northern lights|what is the square root of pi|i need a lawyer for my divorce|how many legs does a centipede have
    why is the sky blue|show me pictures of castles|does ginger help with seasickness|please water my tomatoes|is chess harder than go
    how long do elephants live|tell the children to come inside|what should i name my boat|i lost my umbrella on the bus
    can i freeze cooked mushrooms|how much does a piano weigh|what language do they speak in suriname|my sourdough will not rise
    how do i become an astronaut|are bats blind|i would like to adopt a greyhound|what are the rules of cricket|who invented the zip
    find me a plumber|how do i knit a scarf|was the film better than the book|the river flooded the lower field|purple monkey dishwasher
    asdf ghjk|qwrt zxcv mnb|lorem ipsum dolor sit amet|xx|12345|blah blah blah|of the and to|jjjjjj|banana|tuesday maybe|kfj 77 wpq""",
    "zh": """月亮离地球有多远|爬楼梯的时候膝盖会响|刺猬冬天吃什么|写一首关于大海的诗|上个赛季谁拿了冠军|火山是怎么形成的|邻居家又在装修
    我想学吹小号|你能帮我写作业吗|罗马帝国什么时候灭亡的|地毯上的红酒怎么洗掉|哪颗行星的卫星最多|我家猫总是挠门|去哪里能看到极光
    圆周率的平方根是多少|离婚要找什么律师|蜈蚣有多少条腿|天空为什么是蓝色的|给我看看城堡的照片|帮我给番茄浇水|围棋比象棋难吗
    大象能活多少年|叫孩子们进屋|小船起什么名字好|雨伞落在公交车上了|煮熟的蘑菇可以冷冻吗|一架钢琴有多重|面团发不起来
    怎样才能当宇航员|蝙蝠是瞎子吗|我想领养一只小狗|板球的规则是什么|拉链是谁发明的|找个修水管的师傅|围巾怎么织|电影比原著好看吗
    河水把下游的田淹了|紫色猴子洗碗机|阿斯顿发斯蒂芬|啦啦啦啦啦|的了和是|咕噜咕噜|香蕉|可能星期二|鑫淼犇骉|地方快乐桌子飞|sdfg hjkl|12345""",
}


def off_topic_messages(languages: Sequence[str]) -> list[str]:
    return [line.strip() for language in languages for line in _MESSAGES[language].replace("\n", "|").split("|")]
