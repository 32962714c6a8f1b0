import random
import subprocess
import sys
import threading
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyfor.rationales.audit.votes import winner
from whyfor.text.checking import formulas
from whyfor.text.checking.equality import compare
from whyfor.text.checking.numbers import number_of

#: Two answers, what they are (== equal, != different, ?? unclear), and after ## their question.
TABLE = r"""
1250 == $1,250.00
1250 == 1.25e3
1250 ?? 1.250
2,5 == 2.5
2,5 != 25
1/3 == 0.\overline{3}
1/3 != 0.5
0.45 == 45%
45 == 45% ## What percentage is red?
45 ?? 45% ## How many pots are red?
45% != 0.45%
-7 == minus seven
2/3 == two thirds
3/8 == three eighths
45 min == three quarters of an hour
-\infty == -infinity
3/4 == 3 out of 4
1 != 1 out of 2
0110 ?? 110
6.02e23 == 6.02 \times 10^{23}
1e-30 != 2e-30
5 m == 500 cm
5 m != 5 cm
5 m != 5 kg
5 m != 5 m^2
5 m/s != 5 m
5 m/s == 18 km/h
5 m^2 == 5 square metres
5 mW != 5 MW
100°C == 212 degrees Fahrenheit
100°C != 100°F
5 km north ?? 5 km south
5 cats ?? 5 pins
5 red pots == 5 pots
200 minutes == 3 hours 20 minutes
$5 == 500 cents
$5 != €5
5 != 5 minutes ## How many hours does it take?
5 == 300 minutes ## How many hours does it take?
5 == 5 hours a day ## How many hours does she work?
5 != 5 m ## How far is it? Give it in km.
5 ?? 5 kg ## How many hours does it take?
5 == 5 cups ## How many more does she need in total?
12 != $12 ## How many cents is it?
2 != 2m ## Simplify m + m.
2 != 2ab
17:20 == 5:20 p.m.
3:15 PM != 3:15 AM
6:30 != 3:15
noon == 12:00 PM
5 == 5 pm
5 != 5:30
5:2 == 5 to 2
5:2 == 10:4 ## What is the ratio?
10:15 == 2:3 ## What is the ratio?
1:2:6 != 1:3:4
10 to 20 ?? 5 to 10
3-1 != 4-2
19,000-20,000 != 1,000 - 2,000
05/01/2021 == 5/1/2021
01/02/2020 != 02/04/2020
2020-01-05 != 2020-05-01
12/25/1937 == December 25, 1937
01/02/2020 ?? January 2, 2020
01/02/2020 == January 2, 2020 ## What is the date in MM/DD/YYYY?
102_3 != 102_4
102_3 == 102 (base 3)
102_3 == 102 ## Write eleven in base 3.
102_3 ?? 11
0xFF == FF_{16}
x = 7 != y = 7
x = 7 == 7
x + y = 6 != x - y = 6
x^2 + y^2 = 9 ?? 9
3x - 2y + 1 = 0 == -3x + 2y - 1 = 0
y = 2x + 1 == 2x - y + 1 = 0
y = 2x + 1 == x = (y - 1)/2
x = 7, y = 3 != x = 3, y = 7
x = 7, y = 3 == y = 3, x = 7
x = 7, y = 3 == (7, 3)
x = 7, y = 3 != (3, 7)
x < 4 == (-\infty, 4)
x < 4 == 4 > x
x < 4 != x \le 4
x < 4 != y < 4
x < 4 != 4
0 < x <= 7 == x \in (0, 7]
x < 1 or x > 2 == (-inf, 1) U (2, inf)
x + y < 1 == 2y < 2 - 2x
x + y < 1 != x + y > 1
(1, 6) != [1, 6]
(1, 2) != (2, 1)
(1,200) == (1, 200)
(\frac{1}{2}, -3) == (0.5,-3)
\{1, 2\} == 2, 1
1, 2 == x = 2 or x = 1
1, 2, 3 ?? 3, 2, 1 ## Sort all these values.
1, 2, 3 == 3, 2, 1 ## Find all the roots.
7, 3 ?? 3, 7 ## Solve for x and y.
5, 5 != 5
1 \pm \sqrt{2} == 1 - \sqrt 2, 1 + \sqrt 2
[1, 2, 3] != [3, 2, 1]
['a', 'b'] == ["a","b"]
['a', 'b'] ?? ['A', 'B']
[] != {}
\frac{\pi}{3} == pi/3
\frac{\pi}{2} == 90°
e^{3} - 1 == exp(3) - 1
5\sqrt{2} == 5*sqrt(2)
5\sqrt{2} == \sqrt{50} cm
5\sqrt{2} cm ?? 5\sqrt{2} km
\frac{1}{2^{80}} != \frac{1}{2^{79}}
\frac{1}{40!} != \frac{1}{41!}
10^{30} + \pi != 10^{30} + \pi + 10^{-9}
\sqrt{2} ?? 1.414
(x + 1)^2 == x**2 + 2*x + 1
0.1x == \frac{x}{10}
2\frac{1}{2} x == 2.5x
2(3)(4) == 24
2(0.5) == \log_2(2)
R + r != 2r
\sqrt{x^2} ?? x
\frac{1}{i} == -i
\sin^2 x + \cos^2 x == 1
\begin{pmatrix} 1 \\ 2 \end{pmatrix} == \begin{bmatrix} 1 \\ \frac{4}{2} \end{bmatrix}
\begin{pmatrix} 1 \\ 2 \end{pmatrix} != \begin{pmatrix} 2 \\ 1 \end{pmatrix}
9^{9^{9^9}} ?? 36
(10^9)! ?? 36
1/0 ?? 0
Lima == lima
Nile == the Nile
Nile == the Nile River ## Which river runs through Cairo?
café == Cafe
x-ray == X ray
yes == True
pear plum fig == pear, plum, fig
pear plum fig != plum pear fig
carbon ?? carbon dioxide
mouse ?? mice
Lima != Quito
O- != O+
CO != Co
tt != TT
Tt != tt
C++ != C
H2O == H₂O
H2O == \mathrm{H_2O}
NO2 != N2O
Ca2+ == Ca^{2+}
hello != HELLO ## What is 'Hello'.lower()?
] ) == ])
] ) != ) ]
< != <=
\leq == ≤
"""
RESULTS = {"==": "equal", "!=": "different", "??": "unclear"}


@pytest.mark.parametrize("line", TABLE.strip().splitlines())
def test_each_kind_is_compared_as_that_kind_in_either_order(line):
    pair, _, question = line.partition(" ## ")
    sign = next(sign for sign in RESULTS if f" {sign} " in pair)
    one, other = pair.split(f" {sign} ")
    assert compare(one, other, question) == compare(other, one, question) == RESULTS[sign]


@pytest.mark.parametrize(
    "gold, rounded", [("1/3", "0.33"), ("2/3", "0.66"), ("6.022e23", "6.02e23"), ("1/3", "33%")]
)
def test_a_rounding_is_neither_right_nor_wrong(gold, rounded):
    assert compare(gold, rounded) == "unclear"


def test_the_gold_answer_says_whether_case_counts():
    assert compare("Paris", "PARIS") == "equal"
    assert compare("NaCl", "nacl") == compare("HELLO", "hello") == "unclear"


def spellings(a, b, c, x="x", sign="+"):
    """One value of each kind, in its spellings."""
    other = "-" if sign == "+" else "+"
    minus = "-" * (sign == "-")
    return [
        [f"{minus}{a}{b}{c}0", f"{minus}{a},{b}{c}0.0", rf"{minus}{a}.{b}{c} \times 10^{{3}}"],
        [f"{minus}{a}{b}{c} cm", rf"{minus}{a}.{b}{c}\,\text{{m}}", f"{minus}{a}{b}{c}0 mm"],
        [f"{a}:{b % 6}{c} PM", f"{a + 12}:{b % 6}{c}", rf"{a}:{b % 6}{c}\text{{ p.m.}}"],
        [f"({a}, {minus}{b}, {c})", rf"\left({a},{minus}{b},\frac{{{2 * c}}}{{2}}\right)"],
        [f"{a}*{x}**2 {sign} {b}/{c}1", rf"{sign}\dfrac{{{b}}}{{{c}1}} + {a}{x}^{{2}}"],
        [f"{a}{x} {sign} {b}z = {c}", f"{c} - {a}{x} {other} {b}z = 0"],
        [f"{a}{x} >= {minus}{b}{c}", rf"{x} \in [{minus}\frac{{{b}{c}}}{{{a}}}, \infty)"],
        [f"2^(-{a}{b}) {sign} sqrt({c})", rf"\frac{{1}}{{2^{{{a}{b}}}}} {sign} \sqrt{c}"],
    ]


@pytest.mark.parametrize("seed", range(4))
def test_every_respelling_is_equal_and_no_changed_digit_sign_or_variable_is(seed):
    draw = random.Random(seed)
    digits = [draw.randint(1, 8) for _ in range(3)]
    changes = [spellings(*digits, x="y"), spellings(*digits, sign="-")]
    changes += [spellings(*(d + (n == k) for n, d in enumerate(digits))) for k in range(3)]
    for kind, same in enumerate(spellings(*digits)):
        assert {compare(one, other) for one in same for other in same} == {"equal"}, same
        for changed in (each[kind] for each in changes if each[kind] != same):
            one, other = draw.choice(same), draw.choice(changed)
            assert "equal" not in (compare(one, other), compare(other, one)), (one, other)


@given(st.integers(-999, 999), st.integers(1, 999))
def test_fractions(over, under):
    written = (f"{over}/{under}", f"\\frac{{{over}}}{{{under}}}", f"{2 * over} / {2 * under}")
    assert set(map(number_of, written)) == {Fraction(over, under)}


PIECES = [*"12 ,.:/-=<([{}])%$xm", "0", "or ", " cm", r"\pi", "pm", "cat", "_"]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(texts, texts)
def test_equality_takes_any_text_and_is_symmetric(one, other):
    assert (compare(one, other) == "equal") == (compare(other, one) == "equal")


def test_nothing_is_evaluated_as_code(tmp_path):
    marker = tmp_path / "ran"
    for code in (f"open('{marker}', 'w')", f"1 + __import__('os').mkdir('{marker}')"):
        assert compare("2^3", code) != "equal"
        assert formulas.compare_formulas("2^3", code) == "unclear"
    assert not marker.exists()


def test_a_slow_formula_times_out_in_any_thread_and_the_next_is_compared(monkeypatch):
    monkeypatch.setattr(formulas, "SECONDS", 0.01)
    found, slow = [], r"\prod_{k=1}^{99999} (k^2 + 1)"
    thread = threading.Thread(target=lambda: found.append(compare("36", slow)))
    thread.start()
    thread.join()
    monkeypatch.undo()
    assert (found, compare("36", "6^2")) == (["timeout"], "equal")


def test_plain_numbers_and_words_load_no_library():
    program = """import sys
from whyfor.text.checking import formulas
from whyfor.text.checking.equality import compare
for gold, said in [("12", "$12"), ("5", "6 hours"), ("7 figs", "7 left"), ("(1, 2)", "(1,2)")]:
    compare(gold, said, "How many hours?" if gold == "5" else "")
assert not {"pint", "sympy"} & set(sys.modules) and not formulas._comparer_of.cache_info().misses"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    "answers, expected",
    [
        (["2 hours", "120 minutes", "2 minutes"], "2 hours"),
        (["5 m", "5 cm", "5 km"], None),
        (["5", "5 m", "5 km"], None),
        (["302 left", "302 remain", "12 left"], "302 left"),
        (["5", "5", "5 m", "6", "6"], "5"),
        (["24", "24.0", "25", "25"], None),
        (["pi/2", r"\frac{\pi}{2}", "1.57"], "pi/2"),
        (["NaCl", "nacl"], None),
        (["7", "", ""], None),
    ],
)
def test_the_vote_goes_by_the_same_equality(answers, expected):
    won = winner(answers, "")
    assert (won and won.answer) == expected


@pytest.mark.parametrize(
    "gold, answer, result",
    [
        ("1937-09-02", "the 2nd of September, 1937", "equal"),
        ("2.9.1937", "Sept. 2, 1937", "unclear"),
        ("25/12/1937", "25 Dec 1937", "equal"),
        ("1937/09/02", "October 2nd 1937", "different"),
        ("-2105", "minus two thousand one hundred and five", "equal"),
        ("0.75", "three quarters", "equal"),
        ("1100", "five hundred six hundred", "different"),
        (r"x \neq 2", "x ≠ 2", "equal"),
        (r"x \lt 2", r"2 \gt x", "equal"),
        (r"\frac12 x", "x/2", "equal"),
    ],
)
def test_rarer_spellings_are_read(gold, answer, result):
    assert compare(gold, answer) == result
