"""A metric of the user's, as arithmetic on one row.

A formula comes from files that are not trusted. It is parsed, never executed: only the operations listed here exist.
"""

import ast
import keyword
import warnings
from dataclasses import dataclass
from functools import lru_cache

from regreport.errors import InputError, suggestion

OF_EVERY_ROW = ("actual", "predicted", "residual")
MAX_CHARACTERS = 500
_MAX_DEPTH = 50

# Each with the name of the NumPy function that computes it.
OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide", ast.Pow: "power", ast.Mod: "mod",
    ast.UAdd: "positive", ast.USub: "negative", ast.Not: "logical_not", ast.Lt: "less", ast.LtE: "less_equal",
    ast.Gt: "greater", ast.GtE: "greater_equal", ast.Eq: "equal", ast.NotEq: "not_equal",
}  # fmt: skip
# Each with the least and the most arguments that it takes.
_FUNCTIONS = {
    "abs": (1, 1), "min": (2, None), "max": (2, None), "sqrt": (1, 1), "log": (1, 1), "exp": (1, 1), "where": (3, 3),
}  # fmt: skip
_HINTS = {"^": "Write a power as **.", "&": "Write and.", "|": "Write or.", "if": "Write where(condition, a, b)."}
_WORDS: dict[type, str] = {ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|", ast.IfExp: "if", ast.FloorDiv: "//"}


@dataclass(frozen=True)
class Formula:
    """
    >>> Formula("3 * max(residual, 0) / capacity").columns
    ['capacity']
    """

    text: str

    def __post_init__(self) -> None:
        _parse(self.text)

    @property
    def variables(self) -> list[str]:
        called = {id(node.func) for node in ast.walk(self.tree) if isinstance(node, ast.Call)}
        names = (node for node in ast.walk(self.tree) if isinstance(node, ast.Name))
        return list(dict.fromkeys(node.id for node in names if id(node) not in called))

    @property
    def columns(self) -> list[str]:
        """The variables that stand for other columns of the data."""
        return [name for name in self.variables if name not in OF_EVERY_ROW]

    @property
    def is_a_condition(self) -> bool:
        """Whether its value is always 0 or 1."""
        return isinstance(self.tree, ast.Compare | ast.BoolOp) or isinstance(getattr(self.tree, "op", None), ast.Not)

    @property
    def tree(self) -> ast.expr:
        return _parse(self.text)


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
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            operands = [operand]
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            operands = [left, right]
        case ast.Compare(left, ops, others) if all(type(op) in OPERATORS for op in ops):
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
    least, most = _FUNCTIONS[name]
    if not least <= given <= (most or given):
        raise InputError(f"{name!r} takes {least}{'' if most else ' or more'} of a row's values, not {given}.")
