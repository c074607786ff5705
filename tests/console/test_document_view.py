import pytest
from support import built

from botmux.admin.reports import documents
from botmux.admin.reports.documents import get_document, list_documents
from botmux.errors import NotFoundError
from botmux.runtime.release.store import ReleaseStore
from botmux.v1.console_pb2 import GetDocumentRequest, ListDocumentsRequest

FILES = {
    "docs/a-blank.txt": " ",
    "docs/b.md": "# 退货\n七天内可退。",
    "docs/帮助/c.html": """<link rel=canonical href=https://example.com/c><nav>首页</nav><nav>首页</nav><h1>水壶 K1</h1>
    <p>容量为一升。<p hidden>内部折扣码是X9。<h2>除垢</h2><ol><li>倒入白醋。<li>烧开。</ol>""",
}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    built(root := tmp_path_factory.mktemp("documents"), FILES)
    return ReleaseStore(root).current()


def test_every_document_is_listed_and_is_found_by_its_title(release):
    listed = list_documents(release, ListDocumentsRequest()).documents
    assert [(one.file, one.passages) for one in listed] == [("a-blank.txt", 0), ("b.md", 1), ("帮助/c.html", 2)]
    [found] = list_documents(release, ListDocumentsRequest(query="k1")).documents
    assert (found.url, dict(found.left_out)) == ("https://example.com/c", {"navigation": 2, "hidden": 1})


def test_a_document_is_shown_by_section_with_what_was_left_out(release, monkeypatch):
    monkeypatch.setattr(documents, "PASSAGES_SHOWN", 1)
    pages = [get_document(release, GetDocumentRequest(file="帮助/c.html", offset=offset)) for offset in range(3)]
    assert [
        [(one.headings, one.passages[0].kind, one.passages[0].quotes) for one in page.sections] for page in pages
    ] == [
        [(["水壶 K1"], "text", ["容量为一升。"])],
        [(["水壶 K1", "除垢"], "list", ["1. 倒入白醋。\n2. 烧开。"])],
        [],
    ]
    left_out = {one.reason: [sample.text for sample in one.samples] for one in pages[0].left_out}
    assert left_out == {"navigation": ["首页"], "hidden": ["内部折扣码是X9。"]}
    with pytest.raises(NotFoundError):
        get_document(release, GetDocumentRequest(file="../manifest.json"))
