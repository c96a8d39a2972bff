"""Every small fault that can be put into a module, found from its syntax tree.

Besides the usual changes of operators and constants, these are the slips that a report is prone to: two arguments or
coordinates in the wrong order, and one measure, cell or bound in place of its counterpart.
"""

import ast
import copy
from dataclasses import dataclass
from pathlib import Path


def _both_ways(*pairs):
    return dict(pairs) | {second: first for first, second in pairs}


OPERATORS = _both_ways(
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
    (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
    (ast.Eq, ast.NotEq),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
)
BOUNDARIES = _both_ways((ast.Lt, ast.LtE), (ast.Gt, ast.GtE))
FUNCTIONS = _both_ways(("min", "max"), ("any", "all"))
COUNTERPARTS = _both_ways(
    ("tp", "fn"),
    ("fp", "tn"),
    ("tpr", "tnr"),
    ("fpr", "fnr"),
    ("ppv", "npv"),
    ("low", "high"),
    ("positives", "negatives"),
    ("numerator", "denominator"),
    ("x", "y"),
)
# Swapping these functions' arguments changes nothing, or cannot get past the first call.
NOT_WORTH_SWAPPING = {"min", "max", "minimum", "maximum", "dot", "hypot", "isinstance", "getattr", "map", "filter"}
# A change in these has no effect when the program runs.
TYPE_FIELDS = {"annotation", "returns"}


@dataclass
class Mutation:
    path: Path
    node: ast.AST
    replacement: ast.AST
    statement: ast.stmt
    runs_on_import: bool

    @property
    def lines(self):
        """A test that runs none of these lines cannot notice the fault."""
        return range(self.statement.lineno, self.node.end_lineno + 1)

    def apply(self, source):
        """The module's source with the fault in it."""
        wanted = _place(self.node)
        replacement = self.replacement

        class Replace(ast.NodeTransformer):
            def visit(self, node):
                return replacement if _place(node) == wanted else self.generic_visit(node)

        return ast.unparse(Replace().visit(ast.parse(source)))

    def __str__(self):
        before, after = (ast.unparse(node).partition("\n")[0][:100] for node in (self.node, self.replacement))
        return f"{self.path}:{self.node.lineno}  {before}  ->  {after}"


def _place(node):
    return type(node), *(getattr(node, name, None) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset"))


def mutations_of(path, source):
    """Each fault that can be put into a module."""
    for node, statement, runs_on_import in _walk(ast.parse(source), None, True):
        for replacement in _replacements(node):
            if ast.dump(replacement) != ast.dump(node):
                yield Mutation(path, node, replacement, statement, runs_on_import)


def _walk(node, statement, runs_on_import):
    """Each node, with the statement that it is in and whether it lies outside every function's body."""
    if isinstance(node, ast.Assert):
        return
    if isinstance(node, ast.stmt):
        statement = node
    yield node, statement, runs_on_import
    for field, value in ast.iter_fields(node):
        is_function_body = isinstance(node, ast.FunctionDef) and field == "body"
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in TYPE_FIELDS:
                yield from _walk(child, statement, runs_on_import and not is_function_body)


def _changed(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replacements(node):
    yield from _other_operators(node)
    yield from _other_values(node)
    yield from _other_orders(node)


def _other_operators(node):
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield _changed(node, op=OPERATORS[type(op)]())
        case ast.Compare(ops=[op, *others]):
            for table in (OPERATORS, BOUNDARIES):
                if type(op) in table:
                    yield _changed(node, ops=[table[type(op)](), *others])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Call(func=ast.Name(id=name)) if name in FUNCTIONS:
            yield _changed(node, func=ast.Name(FUNCTIONS[name]))
        case ast.If(test=ast.Name() | ast.Attribute() | ast.Call() | ast.NamedExpr() as test):
            yield _changed(node, test=ast.UnaryOp(ast.Not(), test))


def _other_values(node):
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Constant(value=float(value)):
            yield ast.Constant(value / 2 if value else 1.0)
        case ast.Constant(value=str(value)) if value in COUNTERPARTS:
            yield ast.Constant(COUNTERPARTS[value])
        case ast.Attribute(attr=name) if name in COUNTERPARTS:
            yield _changed(node, attr=COUNTERPARTS[name])


def _other_orders(node):
    match node:
        case ast.Call(args=[first, second, *others]):
            if ast.unparse(node.func).rpartition(".")[2] not in NOT_WORTH_SWAPPING:
                yield _changed(node, args=[second, first, *others])
        case ast.Tuple(elts=[first, second]):
            yield _changed(node, elts=[second, first])
        case ast.IfExp(body=body, orelse=otherwise):
            yield _changed(node, body=otherwise, orelse=body)
