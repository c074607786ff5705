import pytest
from documents import left_out, quotes, read, sections

QUESTION, ANSWER = "How long is delivery?", "It takes three days."


@pytest.mark.parametrize(
    "html",
    [
        "<p><b>{q}</b></p><p>{a}</p>",
        "<p><strong>{q}</strong><br>{a}</p>",
        "<div><b>{q}</b> {a}</div>",
        '<p><span style="font-weight:700">{q}</span></p>{a}',
        "<details><summary>{q}</summary>{a}</details>",
        '<dl><dt>{q}<dd style="display:none">{a}</dl>',
        '<ul><li><a data-toggle="collapse" href="#a">{q}</a><div id="a" class="collapse"><p>{a}</div></ul>',
        "<ul><li><h3>{q}</h3><p>{a}</ul>",
        "<ol><li><p>{q}<p>{a}</ol>",
        '<h2><button aria-expanded="false" aria-controls="a">{q} <i>+</i></button></h2><div id="a" hidden>{a}</div>',
        '<style>.panel {{display: none}}</style><button class="accordion">{q}</button><div class="panel">{a}</div>',
        '<div class="faq-q">{q}</div><div class="faq-answer" style="display: none">{a}</div>',
        "<table><tr><th>Question<th>Answer<tr><td>{q}<td>{a}</table>",
        "<p>Q: {q} A: {a}</p>",
        "<p><b>问：</b>{q}</p><p><b>答：</b>{a}</p>",
    ],
)
@pytest.mark.parametrize(("question", "answer"), [(QUESTION, ANSWER), ("多久能送到？", "三天内送到。")])
def test_a_question_is_the_heading_of_its_answer(tmp_path, html, question, answer):
    warnings = []
    [passage] = read(tmp_path, "a.html", "<h1>Help</h1>" + html.format(q=question, a=answer), warnings)
    assert (passage.headings[-1], passage.quotes, warnings) == (question, (answer,), [])


def test_a_page_needs_no_body_tag_and_may_hide_its_body_until_it_has_loaded(tmp_path):
    for html in (f"<title>Help</title><main>{ANSWER}</main>", f"<body style=display:none>{ANSWER}"):
        assert quotes(read(tmp_path, "a.html", html)) == [ANSWER]


def test_text_after_an_accordion_is_no_part_of_its_last_answer(tmp_path):
    html = f"<h1>Help</h1><details><summary>{QUESTION}</summary>{ANSWER}</details><p>Write to us."
    assert sections(read(tmp_path, "a.html", html)) == {QUESTION: [ANSWER], "Help": ["Write to us."]}


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>{}</p>",
        '<div style="color: red; DISPLAY : none !important"><p>{}</p></div>',
        '<span style="visibility:hidden">{}</span>',
        '<span style="font-size:0">{}</span>',
        '<p class="d-none">{}</p>',
        '<style>main .staff, #x {{display: none}} a:nonsense {{display: none}}</style><p class="staff">{}</p>',
    ],
)
@pytest.mark.parametrize("secret", ["The staff code is X9.", "内部折扣码是X9。"])
def test_hidden_text_is_left_out_and_named(tmp_path, hidden, secret):
    warnings = []
    html = f"<main><h2>Is there a discount?</h2>{hidden.format(secret)}<p>Students pay half.</p></main>"
    assert quotes(read(tmp_path, "a.html", html, warnings)) == ["Students pay half."]
    assert warnings == [f'docs/a.html: hidden text is left out: "{secret}".']


def test_what_some_screen_shows_is_not_hidden(tmp_path):
    css = "p {display:none} p.on {display:block} @media (min-width: 9em) {.wide {display:block} .on {display:none}}"
    html = f'<style>{css}</style><p class=on>One.<p class=wide>Two.</p><div class="hidden md:block">Three.</div>'
    assert quotes(read(tmp_path, "a.html", html)) == ["One.", "Two.", "Three."]


def test_a_section_is_not_furniture_because_of_its_name(tmp_path):
    html = """<section id=cookies><h2>Cookies</h2><p>You can disable them.</section>
    <div id=menu><h2>菜单</h2>有素食。</div>
    <div class=menu><a href=/>Home</a></div><div id=cookies>We use cookies. <button>OK</button></div>
    </body></html><p>We open at nine."""
    assert quotes(read(tmp_path, "a.html", html)) == ["You can disable them.", "有素食。", "We open at nine."]
    assert left_out(tmp_path, "a.html") == [("navigation", "Home"), ("navigation", "We use cookies. OK")]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("It is $20<sup>1</sup> a month.", "It is $20 a month."),
        ("It is $10<sup><a href=#n>[2]</a></sup>.", "It is $10."),
        ('月费20元<span style="vertical-align:super">3</span>。', "月费20元。"),
        ("It covers 20 m<sup>2</sup> from the 1<sup>st</sup>.", "It covers 20 m² from the 1st."),
        ("It is $19<sup>99</sup>.", "It is $19⁹⁹."),
        ('It is <span style="text-decoration: line-through">$9</span> $3.', "It is $3."),
        ("<style>.was {text-decoration-line: line-through}</style>现价<i class=was>9元</i>3元。", "现价3元。"),
        ("It is <strike>$9</strike> $3.", "It is $3."),
        ("<p><a href=mailto:help@example.com>help@example.com</a>", "help@example.com"),
    ],
)
def test_a_figure_reads_as_it_is_seen(tmp_path, html, text):
    assert quotes(read(tmp_path, "a.html", html)) == [text]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "<tr><th rowspan=2>To<th colspan=2>Express<tr><th>Price<th>Days<tr><td>Oslo<td>€27<td>2"
            "<tr><td>Malta<td colspan=2>None",
            ["To: Oslo; Express Price: €27; Express Days: 2", "To: Malta; Express: None"],
        ),
        (
            "<tr><td>品类<td colspan=2>郊区<tr><td><td>安装费<td>拆机费<tr><td>空调<td><td>95元",
            ["品类：空调；郊区拆机费：95元"],
        ),
        (
            "<tr><th>Plan<th>Fee<th>Data<tr><td colspan=3>Business<tr><td>Max<td><s>$9</s><td>5 GB"
            "<tr hidden><td>Staff<td>$0<td>9 GB",
            ["Business; Plan: Max; Data: 5 GB"],
        ),
    ],
)
def test_a_cell_has_all_the_names_over_it(tmp_path, rows, expected):
    assert quotes(read(tmp_path, "a.html", f"<table>{rows}</table>")) == expected


def test_huge_spans_do_not_multiply_the_text(tmp_path):
    cell = f"<td rowspan=999999 colspan=999999>{'word ' * 400}"
    html = f"<table><tr><th>A<th>B<th>C<tr>{cell * 3}" + "".join(f"<tr><td>Row {n}" for n in range(300))
    found = quotes(read(tmp_path, "a.html", html))
    assert found[-1].endswith("Row 299")
    assert len("".join(found)) < 10 * len(html)


@pytest.mark.parametrize(
    ("name", "start", "url"),
    [
        ("a.html", '<link rel="canonical" href="https://example.com/a?b=1">', "https://example.com/a?b=1"),
        (
            "a.html",
            '<link rel=canonical href=/a><meta property="og:url" content="http://a.cn/帮助">',
            "http://a.cn/帮助",
        ),
        ("a.html", '<link rel="canonical" href="javascript://%0Aalert(1)">', ""),
        ("a.md", '---\ntitle: A\nurl: "https://example.com/a"\n---\n', "https://example.com/a"),
        ("a.md", "---\nurl: file:///a\n---\n", ""),
    ],
)
def test_a_passage_has_the_public_address_of_its_page(tmp_path, name, start, url):
    assert [passage.url for passage in read(tmp_path, name, f"{start}<p>{ANSWER}")] == [url]
