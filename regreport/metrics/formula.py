"""The value of a user's formula in each row."""

import ast
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from regreport.settings.formula import OPERATORS, Formula


def evaluate(formula: Formula, variables: Mapping[str, Any]) -> Any:
    """A value for each row, which is not finite where it is undefined. Without variables, one number."""
    with np.errstate(all="ignore"):
        return _evaluate(formula.tree, variables)


def _where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """The side that is not chosen may be undefined."""
    return np.where(np.isnan(condition), np.nan, np.where(condition != 0, if_true, if_false))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "sqrt": np.sqrt,
    "log": np.log,
    "exp": np.exp,
    "where": _where,
}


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
            return _FUNCTIONS[name](*map(value, arguments))
    raise AssertionError(f"{ast.dump(node)} passed the check")


def _apply(op: ast.AST, *operands: Any) -> Any:
    """What is undefined stays so, where NumPy would call a comparison with NaN false."""
    result = getattr(np, OPERATORS[type(op)])(*operands)
    if isinstance(op, ast.cmpop | ast.Not | ast.Pow):
        return np.where(reduce(np.logical_or, map(np.isnan, operands)), np.nan, result)
    return result


def _both(first: Any, second: Any) -> Any:
    """As in Python, the second counts only where the first leaves the answer open."""
    return _where(first, _where(second, 1.0, 0.0), 0.0)


def _either(first: Any, second: Any) -> Any:
    return _where(first, 1.0, _where(second, 1.0, 0.0))
