"""Find the cells of a marimo notebook, which are functions that nothing in the file calls."""

import ast
from graphlib import CycleError, TopologicalSorter

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def marimo_cells(module: list[ast.stmt]) -> dict[int, list[ast.stmt] | None]:
    """Return each cell's statements by its place, in the order in which marimo runs them.

    A cell that marimo could not parse has None.
    """
    cells: dict[int, list[ast.stmt] | None] = {}
    functions: dict[int, _Function] = {}
    for place, node in enumerate(module):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() if _is_cell(node):
                functions[place] = node
            case ast.With([ast.withitem(expression)], body) if _member(expression) == "setup":
                cells[place] = body
            case ast.Expr(call) if _member(call) == "_unparsable_cell":
                cells[place] = None
            case _:
                cells[place] = [node]
    for place in _in_order(functions):
        body = functions[place].body
        cells[place] = [n for n in body if not isinstance(n, ast.Return) and not _is_markdown(n)]
    return cells


def _in_order(functions: dict[int, _Function]) -> list[int]:
    """A cell takes the variables that it needs as arguments, and returns those that it defines."""
    makers = {
        name.id: place
        for place, function in functions.items()
        if isinstance(function.body[-1], ast.Return)
        for name in ast.walk(function.body[-1])
        if isinstance(name, ast.Name)
    }
    needs = {
        place: [makers[each.arg] for each in function.args.args if each.arg in makers]
        for place, function in functions.items()
    }
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError:
        return list(functions)


def _is_cell(function: _Function) -> bool:
    return any(_member(decorator) == "cell" for decorator in function.decorator_list)


def _is_markdown(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and _member(node.value) == "md"


def _member(node: ast.expr) -> str:
    """Return `b` of `a.b` and of `a.b(...)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else ""
