import pytest
from hypothesis import given
from hypothesis import strategies as st

from botmux.errors import InvalidRequestError
from botmux.router.api.limits import check_request
from botmux.router.log.masking import METADATA_CHARACTERS, PRIVATE, masked, masked_metadata
from botmux.router.log.slot_values import SlotValues
from botmux.v1.router_pb2 import AskRequest


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("我的手机是13800138000，请回电", "我的手机是[number]，请回电"),
        ("电话１３８－００１３－８０００", "电话[number]"),
        ("幺三八零零幺三八零零零", "[number]"),
        ("号码幺三八0013八千不对，是138、零零13、8000", "号码[number]千不对，是[number]"),
        ("身份证11010519491231002X丢了", "身份证[number]丢了"),
        ("call +44 (0)20 7946 0958 or (415) 555-2671", "call [number] or [number]"),
        ("4111/1111/1111/1111 or 4,111,111,111,111,111 or 030/123456", "[number] or [number] or [number]"),
        ("on 2027-03-10, 4111 1111 1111 1111 failed", "on [number] failed"),
        ("SSN 078-05-1120, NI QQ 12 34 56 C, HKID A123456(7)", "SSN [number], NI [number], HKID [number]"),
        ("it is four one five double five 5 two six seven one", "it is [number]"),
        ("发到Li.Lei+a@Example.com.cn好吗", "发到[email]好吗"),
        ("write to zoë.müller@example.de", "write to [email]"),
        ("jo at example dot com, jo dot lee [at] example(dot)co.uk", "[email], [email]"),
        ("邮箱是lilei艾特qq点com，或 李雷@example.cn", "邮箱是[email]，或 [email]"),
        ("my password is correct horse and it fails", "my password is [private] and it fails"),
        ("Tr0ub4dor&3 is my password. PIN 4821", "[private] is my password. PIN [private]"),
        ("I changed the password to sunshine. Why?", "I changed the password to [private]. Why?"),
        ("密码是sunshine登不上，验证码382910也不行", "密码是[private]登不上，验证码[private]也不行"),
        ("My name is Anne Lee, send it to 8 Mill Lane", "My name is [private], send it to [private]"),
        ("我叫韩梅梅，草堂路37号2栋301能装吗", "我叫[private]，[private]能装吗"),
        ("on 2027-03-10 14:30 or 10/03/2027 I paid 1,299,000.50 for 3 KD2048", None),
        ("How do I reset my password? My password is not working at 9.30", None),
        ("初始密码是多少？wifi密码怎么改？大厅地址是什么？我叫了师傅3号来", None),
    ],
)
def test_what_identifies_a_person_is_masked_and_the_rest_is_kept(text, kept):
    assert masked(text) == (kept or text)


@given(
    st.text(max_size=20),
    st.text("0123456789", min_size=11, max_size=19),
    st.text(
        st.characters(categories=("P", "S", "Z"), max_codepoint=0x7F) | st.sampled_from("，、／·—\u200b"), max_size=3
    ),
    st.text(max_size=20),
)
def test_no_long_number_survives_whatever_stands_in_it_or_around_it(before, digits, gap, after):
    groups = [digits[start : start + 4] for start in range(0, len(digits), 4)]
    assert gap.join(groups[:2]) not in masked(f"{before} {gap.join(groups)} {after}")


def test_slot_values_are_masked_however_typed_and_one_that_cannot_be_found_hides_all():
    assert masked("把ＫＤ 2048改寄到成都", given=["KD2048", "成都"]) == "把[slot]改寄到[slot]"
    assert masked("come the day after tomorrow", given=["2027-03-12"]) == PRIVATE
    assert masked("is Anne's parcel late", SlotValues(["anne", "2027-03-12"])) == "is [slot]'s parcel late"


@given(st.lists(st.text("ab", min_size=1, max_size=3), max_size=8), st.text("ab", min_size=1, max_size=3))
def test_only_whole_values_are_masked(words, value):
    assert masked(" ".join(words), SlotValues([value])).split() == ["[slot]" if w == value else w for w in words]


def test_metadata_is_masked_in_its_names_too_and_only_so_much_is_kept():
    metadata = {"jo@example.com": "vip", "password": "abc", "channel": "web"}
    metadata |= {str(number): "x" * 256 for number in range(29)}
    kept = masked_metadata(metadata, SlotValues([]))
    assert kept.items() >= {"[email]": "vip", "password": PRIVATE, "channel": "web"}.items()
    assert METADATA_CHARACTERS - 260 < len("".join([*kept, *kept.values()])) <= METADATA_CHARACTERS


@pytest.mark.parametrize("field", ["text", "metadata", "known_slots"])
def test_a_text_that_folds_to_many_times_its_limit_is_refused(field):
    def request(character):
        return AskRequest(**{field: character * 2000 if field == "text" else {"a": character * 256}})

    check_request(request("字"))
    with pytest.raises(InvalidRequestError, match="over the limit"):
        check_request(request("\ufdfa"))
