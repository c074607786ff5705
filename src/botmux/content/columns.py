"""The columns of a FAQ or chit-chat sheet: the headers that are read, and the one that is written for each."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from botmux.content.files.tables import Column, find_table
from botmux.errors import Place
from botmux.messages import Lazy, terms

# Customers never see such a column, so it is read even if it is hidden.
_control = partial(Column, required=False, even_if_hidden=True)

_SIMILAR = (
    *("相似问", "相似问题", "相似问法", "扩展问", "扩展问法"),
    *("similar", "similar questions", "paraphrase", "paraphrases", "alternative question", "alternative questions"),
)
_QUESTION = ("问题", "标准问", "标准问题", "标准问法", "questions")
_QUESTION_IN_A_LANGUAGE = (
    *("question en", "question english", "english question", "英文问题", "问题英文"),
    *("question zh", "question chinese", "chinese question", "中文问题", "问题中文"),
)
_ANSWER = (
    *("答案", "回答", "回复", "答", "答复", "标准答案", "中文答案", "英文答案"),
    *("answers", "reply", "replies", "response", "a", "answer zh", "answer en"),
)
_FOLLOW_UPS = (
    *("follow up", "follow up questions", "related questions"),
    *("追问", "后续问题", "关联问题", "相关问题", "推荐问题"),
)
_CATEGORY = (
    *("分类", "类别", "类目", "问题分类", "问题类别", "知识分类", "所属分类", "业务分类"),
    *("分类名称", "一级分类", "问题类型", "categories", "category name", "topic", "section"),
)
_UNTIL = ("valid until", "失效时间", "失效日期", "结束时间", "结束日期", "截止时间", "截止日期", "有效期至")

ID = _control("id", ("编号", "intent", "意图", "entry", "faq id", "question id", "问题id", "问题编号", "知识id"))
QUESTION = Column("question", (*_QUESTION, "问", "提问", "q", "常见问题", *_QUESTION_IN_A_LANGUAGE))
# A bilingual sheet has two columns of questions side by side. This takes the one that QUESTION leaves.
TRANSLATION = Column(
    "translated question", (*_QUESTION, *_QUESTION_IN_A_LANGUAGE), required=False, exact=True, first_only=True
)
COLUMNS = (
    ID,
    QUESTION,
    TRANSLATION,
    Column("similar question", _SIMILAR, required=False, repeats=True),
    Column("answer", _ANSWER, repeats=True),
    Column("follow ups", _FOLLOW_UPS, required=False, repeats=True),
    _control("only for", ("仅限", "仅限于", "适用范围", "适用条件"), repeats=True),
    _control("from", ("valid from", "生效时间", "生效日期", "开始时间", "开始日期")),
    _control("until", _UNTIL),
    _control("urgent", ("紧急", "是否紧急", "is urgent")),
    _control("not for", ("排除问法",), exact=True, repeats=True),
    Column("category", _CATEGORY, required=False, first_only=True),
    _control("exported", ("导出标记",), exact=True),
)
LIMIT_NAMES = ("only for", "from", "until")
# The Chinese of each must be among its column's headers above.
_WRITTEN = terms(
    *(Lazy("id"), Lazy("question"), Lazy("similar question"), Lazy("answer"), Lazy("category"), Lazy("follow ups")),
    *(Lazy("only for"), Lazy("from"), Lazy("until"), Lazy("urgent"), Lazy("not for"), Lazy("exported")),
)


def header_of(column: str) -> str:
    """In the language of the call or the command."""
    return str(_WRITTEN[column])


def columns_named_by(headers: Sequence[str]) -> Collection[str]:
    """The columns that these headers would be read as, in a sheet that had no better header for them."""
    table = find_table(Place(""), iter([list(headers)]), [replace(column, required=False) for column in COLUMNS])
    return table.indexes if table else ()
