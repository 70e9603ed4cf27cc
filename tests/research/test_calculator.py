import pytest

from config.errors import Invalid
from research.crew.calculator import calculate


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("2 + 3 * 4 ^ 2", "50"),
        ("-2 ** 2", "-4"),
        ("2^64", "18446744073709551616"),
        (" 1,200,000 ÷ 4 = ", "300000"),
        ("٣٫٥ × ٢", "7"),
        ("3² − 1", "8"),
        ("200 * 15%", "30"),
        ("17 % 5", "2"),
        ("round(2.675, 2)", "2.68"),
        ("max(1,200) + min(4, 3) + abs(-1) + sqrt(16)", "208"),
    ],
)
def test_arithmetic_is_exact_however_it_is_typed(expression, result):
    assert format(calculate(expression), "f") == result


@pytest.mark.parametrize(
    ("expression", "key"),
    [
        ("1 / 0", "division_by_zero"),
        ("9 ** 9 ** 9", "too_large"),
        ("1e999999", "too_large"),
        ("sqrt(-1)", "undefined"),
        ("ln(0)", "undefined"),
        ("1 + " * 100 + "1", "too_long"),
        ("", "not_arithmetic"),
        ("5 apples", "not_arithmetic"),
        ("1,5 + 2", "not_arithmetic"),
        ("True + 1", "not_arithmetic"),
        ("'a' * 3", "not_arithmetic"),
        ("len([1])", "not_arithmetic"),
        ("(1).real", "not_arithmetic"),
        ("sqrt(1, 2)", "not_arithmetic"),
        ("1\0", "not_arithmetic"),
    ],
)
def test_anything_else_is_refused_with_its_cause(expression, key):
    with pytest.raises(Invalid) as raised:
        calculate(expression)
    assert raised.value.phrase.key == f"calculator.{key}"
