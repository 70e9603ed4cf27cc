"""Arithmetic for a model, which is bad at it. The expression is parsed and walked, and never run."""

import ast
import decimal
import operator
import unicodedata
from collections.abc import Callable
from decimal import Decimal

import regex

from config.errors import Invalid
from config.phrases import say

LONGEST_EXPRESSION = 300
LARGEST_POWER_OF_TEN = 100
_DIGITS = 28

_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", "٫": ".", "٬": ",", "٪": "%"})
_GROUPED = regex.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?![\d,])")
_PERCENT = regex.compile(r"(\d+(?:\.\d+)?)\s*%(?!\s*[\d(.])")
_NOT_ARITHMETIC = regex.compile(r"[^\w .,()+*/%-]|[\d.](?![eE][+-]?\d)\p{L}")
_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}


def _rounded(value: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), decimal.ROUND_HALF_UP)


_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "abs": Decimal.copy_abs,
    "sqrt": lambda value: value.sqrt(),
    "ln": lambda value: value.ln(),
    "log10": lambda value: value.log10(),
    "exp": lambda value: value.exp(),
    "round": _rounded,
    "min": lambda first, *rest: min(first, *rest),
    "max": lambda first, *rest: max(first, *rest),
}


def calculate(expression: str) -> Decimal:
    """Exact to 28 digits. Write the result with `format(result, "f")`. Raises `Invalid`."""
    if len(expression) > LONGEST_EXPRESSION:
        raise Invalid(say("calculator.too_long", limit=LONGEST_EXPRESSION))
    source = _as_python(expression)
    if _NOT_ARITHMETIC.search(source):  # Python's parser would print a warning of its own
        raise _not_arithmetic()
    limits = decimal.Context(prec=_DIGITS, Emax=LARGEST_POWER_OF_TEN, Emin=-LARGEST_POWER_OF_TEN)
    try:
        with decimal.localcontext(limits):
            result = _value(ast.parse(source, mode="eval").body, source).normalize() + 0
    except ZeroDivisionError:
        raise Invalid(say("calculator.division_by_zero")) from None
    except decimal.Overflow:
        raise Invalid(say("calculator.too_large", power=LARGEST_POWER_OF_TEN)) from None
    except decimal.DecimalException:
        raise Invalid(say("calculator.undefined")) from None
    except (SyntaxError, ValueError, TypeError, MemoryError):
        raise _not_arithmetic() from None
    return result


def _not_arithmetic() -> Invalid:
    return Invalid(say("calculator.not_arithmetic", functions=", ".join(_FUNCTIONS)))


def _as_python(expression: str) -> str:
    text = regex.sub("[⁰¹²³⁴-⁹]+", r"^\g<0>", expression)
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).split()).rstrip("= ")
    text = regex.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0], 0)), text)
    if not regex.search(r"min|max|round", text):  # there a comma parts the arguments
        text = _GROUPED.sub(lambda number: number[0].replace(",", ""), text)
    return _PERCENT.sub(r"(\1/100)", text)


def _value(node: ast.expr, source: str) -> Decimal:
    match node:
        case ast.Constant(value=int() | float()) if not isinstance(node.value, bool):
            value = +Decimal(ast.get_source_segment(source, node) or "")
        case ast.UnaryOp(op=ast.USub()):
            value = -_value(node.operand, source)
        case ast.UnaryOp(op=ast.UAdd()):
            value = _value(node.operand, source)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            value = _OPERATORS[type(node.op)](_value(node.left, source), _value(node.right, source))
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name in _FUNCTIONS:
            value = _FUNCTIONS[name](*(_value(argument, source) for argument in node.args))
        case _:
            raise SyntaxError
    if not value.is_finite():
        raise decimal.InvalidOperation
    return value
