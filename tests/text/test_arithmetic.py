import pytest

from whyfor.text.checking.arithmetic import written_sums


@pytest.mark.parametrize(
    "text, verdicts",
    [
        ("So 12 * 4 = 48 eggs, and 48 - 9 = 40.", [True, False]),
        ("She pays 3 x $1,200 = $<<3*1200=3600>>3,600.", [True]),
        (r"\(\frac{1}{3} \times 18 = 7\)", [False]),
        (r"\[ 2^{3} + 2(4 - 1) = 14 \]", [True]),
        ("10 / 3 = 3.33 and 2 / 3 = 0.66 and 10 ÷ 4 = 2.2", [True, True, False]),
        ("20% * 50 = 10, and 1/4 = 25%", [True, True]),
        ("1 1/2 * 4 = 6", [True]),
        ("6 / 1/2 = 12", [True]),
        ("2 + 3 = 5 * 2 = 10", [True]),
        ("2x + 3 = 11, so y - 2 + 1 = 7", []),
        ("3 apples + 2 * 2 = 7", []),
        ("17 / 5 = 3 remainder 2", []),
        ("half of 10 + 2 = 7", []),
        ("2.50 - 2.24 = 26 cents", []),
        ("9:30 + 2 = 11:30", []),
        ("1 / 0 = 5 and 9^9^9^9 = 1 and () = 2", []),
        ("(" * 5000 + "1+1" + ")" * 5000 + " = 3", []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_plain_sums_are_checked(text, verdicts):
    assert [each.is_right for each in written_sums(text)] == verdicts
