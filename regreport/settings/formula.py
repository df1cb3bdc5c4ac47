"""A metric of the user's, as arithmetic on one row.

A formula comes from files that are not trusted. It is parsed, never executed: only the operations listed here exist.
"""

import ast
import keyword
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from regreport.errors import InputError, suggestion

OF_EVERY_ROW = ("actual", "predicted", "residual")
MAX_CHARACTERS = 500
_MAX_DEPTH = 50

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power,
    ast.Mod: np.mod, ast.UAdd: np.positive, ast.USub: np.negative, ast.Not: np.logical_not,
    ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: np.equal, ast.NotEq: np.not_equal,
}  # fmt: skip


def _where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """The side that is not chosen may be undefined."""
    return np.where(np.isnan(condition), np.nan, np.where(condition != 0, if_true, if_false))


# Each with the least and the most arguments that it takes.
_FUNCTIONS: dict[str, tuple[Callable[..., Any], int, int | None]] = {
    "abs": (np.abs, 1, 1),
    "min": (lambda *values: reduce(np.minimum, values), 2, None),
    "max": (lambda *values: reduce(np.maximum, values), 2, None),
    "sqrt": (np.sqrt, 1, 1),
    "log": (np.log, 1, 1),
    "exp": (np.exp, 1, 1),
    "where": (_where, 3, 3),
}
_HINTS = {"^": "Write a power as **.", "&": "Write and.", "|": "Write or.", "if": "Write where(condition, a, b)."}
_WORDS: dict[type, str] = {ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|", ast.IfExp: "if", ast.FloorDiv: "//"}


@dataclass(frozen=True)
class Formula:
    """
    >>> cost = Formula("3 * max(residual, 0) / capacity")
    >>> cost.columns, cost.evaluate({"residual": np.array([2.0, -1.0]), "capacity": np.array([4.0, 4.0])}).tolist()
    (['capacity'], [1.5, 0.0])
    """

    text: str

    def __post_init__(self) -> None:
        _parse(self.text)

    @property
    def variables(self) -> list[str]:
        called = {id(node.func) for node in ast.walk(_parse(self.text)) if isinstance(node, ast.Call)}
        names = (node for node in ast.walk(_parse(self.text)) if isinstance(node, ast.Name))
        return list(dict.fromkeys(node.id for node in names if id(node) not in called))

    @property
    def columns(self) -> list[str]:
        """The variables that stand for other columns of the data."""
        return [name for name in self.variables if name not in OF_EVERY_ROW]

    def evaluate(self, variables: Mapping[str, Any]) -> Any:
        """A value for each row, which is not finite where it is undefined. Without variables, one number."""
        with np.errstate(all="ignore"):
            return _evaluate(_parse(self.text), variables)


@lru_cache(maxsize=256)
def _parse(text: str) -> ast.expr:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A formula has {len(text):,} characters; the limit is {MAX_CHARACTERS}.")
    line = " ".join(text.split())
    try:
        if "#" in line:  # Python would drop the rest as a comment
            raise InputError("'#' is not arithmetic.")
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            tree = ast.parse(line, mode="eval").body
        _check(tree, 0)
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        reason = str(error) if isinstance(error, InputError) else _where_it_fails(line, error)
        raise InputError(f"Cannot read the formula {line!r}: {reason}") from error
    return tree


def _where_it_fails(line: str, error: Exception) -> str:
    if line.count("(") != line.count(")"):
        return "its brackets do not pair up."
    rest = line[offset - 1 :].split() if (offset := getattr(error, "offset", None)) else []
    if not rest:
        return "it is not complete."
    hint = " Write a column's name with _ for each space, and * for every product."
    return f"it is no arithmetic from {rest[0]!r} on.{'' if keyword.iskeyword(rest[0]) else hint}"


def _check(node: ast.expr, depth: int) -> None:
    if depth > _MAX_DEPTH:
        raise InputError(f"it nests more than {_MAX_DEPTH} operations.")
    operands: list[ast.expr]
    match node:
        case ast.Name():
            operands = []
        case ast.Constant(int() | float() as number) if abs(number) < 1e300:
            operands = []
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            operands = [operand]
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            operands = [left, right]
        case ast.Compare(left, ops, others) if all(type(op) in _OPERATORS for op in ops):
            operands = [left, *others]
        case ast.BoolOp(_, values):
            operands = values
        case ast.Call(ast.Name(name), arguments, []):
            _check_call(name, len(arguments))
            operands = arguments
        case _:
            inner = node.func if isinstance(node, ast.Call) and not node.keywords else node
            word = _WORDS.get(type(getattr(inner, "op", inner)), ast.unparse(inner))
            raise InputError(f"{word!r} is not allowed. {_HINTS.get(word, _what_there_is())}")
    for operand in operands:
        _check(operand, depth + 1)


def _what_there_is() -> str:
    return f"A formula has numbers, columns, + - * / ** %, comparisons, and, or, not, {', '.join(_FUNCTIONS)}."


def _check_call(name: str, given: int) -> None:
    if name not in _FUNCTIONS:
        hint = suggestion(name, list(_FUNCTIONS)) or f" {_what_there_is()}"
        raise InputError(f"there is no function {name!r}.{hint}")
    _, least, most = _FUNCTIONS[name]
    if not least <= given <= (most or given):
        raise InputError(f"{name!r} takes {least}{'' if most else ' or more'} of a row's values, not {given}.")


def _evaluate(node: ast.expr, variables: Mapping[str, Any]) -> Any:
    def value(operand: ast.expr) -> Any:
        return _evaluate(operand, variables)

    match node:
        case ast.Name(name):
            return variables[name]
        case ast.Constant(int() | float() as number):
            return np.float64(number)
        case ast.UnaryOp(op, operand):
            return _apply(op, value(operand))
        case ast.BinOp(left, op, right):
            return _apply(op, value(left), value(right))
        case ast.Compare(left, ops, others):
            sides = [value(side) for side in (left, *others)]
            return reduce(_both, map(_apply, ops, sides, sides[1:]))
        case ast.BoolOp(op, operands):
            return reduce(_both if isinstance(op, ast.And) else _either, map(value, operands))
        case ast.Call(ast.Name(name), arguments):
            return _FUNCTIONS[name][0](*map(value, arguments))
    raise AssertionError(f"{ast.dump(node)} passed the check")


def _apply(op: ast.AST, *operands: Any) -> Any:
    """What is undefined stays so, where NumPy would call a comparison with NaN false."""
    result = _OPERATORS[type(op)](*operands)
    if isinstance(op, ast.cmpop | ast.Not | ast.Pow):
        return np.where(reduce(np.logical_or, map(np.isnan, operands)), np.nan, result)
    return result


def _both(first: Any, second: Any) -> Any:
    """As in Python, the second counts only where the first leaves the answer open."""
    return _where(first, _where(second, 1.0, 0.0), 0.0)


def _either(first: Any, second: Any) -> Any:
    return _where(first, 1.0, _where(second, 1.0, 0.0))
