import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles.numbers import BUILTIN_FORMATS

from botmux.content.files.cells import BUILT_IN_FORMATS, shown

MARCH_FIRST = 46082


@pytest.mark.parametrize(
    ("value", "pattern", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (6901234567892.0, "General", "6901234567892"),
        (1.5, "G/通用格式", "1.5"),
        (7, "000", "007"),
        (0.125, "0.0%", "12.5%"),
        (2.5, "0", "3"),
        (1.005, "0.00", "1.01"),
        (1234.5, '"¥"#,##0.00', "¥1,234.50"),
        (1234.5, '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ ', "¥1,234.50"),
        (12, "#,##0.00\\ [$€-407]", "12.00 €"),
        (12, "[$-804]0.0", "12.0"),
        (-5, "$#,##0_);[Red]($#,##0)", "($5)"),
        (0, '0;-0;"free"', "free"),
        (30, '0"天"', "30天"),
        (3, '0 "kg; net"', "3 kg; net"),
        (1500000, '#,##0,"K"', "1,500K"),
        (1234567, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "1.2M"),
        (123456, '0\\.0,"万"', "12.3万"),
        (13800138000, "000-0000-0000", "138-0013-8000"),
        (1.5, "# ?/?", "1 1/2"),
        ("A1", '"No. "@', "No. A1"),
        ("secret", ";;;", ""),
        ("one_x000D_\ntwo", "General", "one\r\ntwo"),
        (MARCH_FIRST, "mm-dd-yy", "2026-03-01"),
        (MARCH_FIRST + 0.375, "m/d/yy h:mm", "2026-03-01 09:00"),
        (MARCH_FIRST, "mmm-yy", "Mar-26"),
        (MARCH_FIRST, 'yyyy"年"m"月"d"日" aaaa', "2026年3月1日 星期日"),
        (MARCH_FIRST, "[$-804]aaaa;@", "星期日"),
        (0.6, "h:mm AM/PM", "2:24 PM"),
        (0.6, BUILT_IN_FORMATS[55], "下午2时24分"),
        (1.5, "[h]:mm", "36:00"),
    ],
)
def test_a_cell_is_shown_under_its_format(value, pattern, text):
    assert shown(value, pattern) == text


def test_old_macs_count_days_from_1904():
    assert shown(MARCH_FIRST - 1462, "d/m/yy", from_1904=True) == "2026-03-01"
    assert shown(MARCH_FIRST - 1462, BUILT_IN_FORMATS[31], from_1904=True) == "2026年3月1日"


@given(st.text("a5 问\n@;", min_size=1), st.sampled_from([*(BUILTIN_FORMATS | BUILT_IN_FORMATS).values()]))
def test_no_built_in_format_changes_a_text(text, pattern):
    assert shown(text, pattern).strip() == text.strip()
