"""Loads a solution and calls it, inside the sandbox. It never sees an expected output.

The first request is {"given", "cells", "name", "arity"}; each later one is a list of
arguments. A reply is {"value"}, {"error", "forbidden"}, or {"repr"} for what JSON
cannot hold.

It imports only C modules: ast, json and typing would each cost more than the tests.
"""

# ruff: noqa: BLE001, S102 (it runs code, and reports whatever that raises)
from __future__ import annotations
import __future__

import _json
import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from collections.abc import Callable, Iterator
    from types import CodeType
    from typing import Any
else:
    import _ast as ast

FILE = "<solution>"
# Modules that need no import, nor do their names. Earlier ones win.
IMPLICIT = "collections math itertools functools heapq bisect string typing re".split()  # noqa: SIM905


class JSONOptions:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


scan = _json.make_scanner(JSONOptions)  # type: ignore[arg-type]
quote = _json.encode_basestring_ascii


def encode(value: Any) -> str:
    """Return value as JSON, or raise TypeError if it equals nothing that JSON holds."""
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float) and float.__repr__(value) != "nan":
        return float.__repr__(value).replace("inf", "1e999")
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join([encode(item) for item in value]) + "]"
    if isinstance(value, dict):
        pairs = {k if isinstance(k, str) else encode(k): v for k, v in value.items()}
        if len(pairs) == len(value):
            return "{" + ", ".join([f"{quote(k)}: {encode(v)}" for k, v in pairs.items()]) + "}"
    if type(value).__module__ in ("decimal", "fractions"):
        return encode(int(value) if value == int(value) else float(value))
    raise TypeError


def walk(root: ast.AST) -> Iterator[ast.AST]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        for value in node.__dict__.values():
            if isinstance(value, ast.AST):
                stack.append(value)
            elif isinstance(value, list):
                stack += [item for item in value if isinstance(item, ast.AST)]


class Part:
    """A top-level statement or a method of Solution, and the names in it."""

    def __init__(self, node: ast.stmt, prefix: str = "") -> None:
        self.node = node
        self.name = prefix + getattr(node, "name", "")  # a method's starts with "."
        self.reads: set[str] = set()
        self.binds: set[str] = set()
        self.calls: set[str] = set()
        self.returns = False
        for n in walk(node):
            if isinstance(n, ast.Name):
                (self.reads if isinstance(n.ctx, ast.Load) else self.binds).add(n.id)
            elif isinstance(n, ast.Attribute):
                self.reads.add("." + n.attr)
            elif isinstance(n, ast.arg):
                self.binds.add(n.arg)
            elif isinstance(n, ast.alias):
                self.binds.add(n.asname or n.name)
            elif isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef)) and n is not node:
                self.binds.add(n.name)
            elif isinstance(n, ast.Call):
                method = "." + getattr(n.func, "attr", "")
                self.calls.add(getattr(n.func, "id", method))
            elif isinstance(n, ast.Return) and n.value:
                self.returns = True
        self.uses = self.reads - self.binds - {self.name}

    def takes(self, count: int) -> bool:
        """Report whether this is a function that accepts so many arguments."""
        if not isinstance(self.node, ast.FunctionDef):
            return False
        args = self.node.args
        most = len(args.posonlyargs) + len(args.args)
        if self.name[0] == "." and "staticmethod" not in self.reads:
            most -= 1
        return most - len(args.defaults) <= count and (count <= most or bool(args.vararg))

    def is_driver(self, arity: int) -> bool:
        """Report whether this only shows or tests the solution, as main often does."""
        words = self.name.lower().lstrip("._").split("_")
        if isinstance(self.node, ast.ClassDef):
            return "test" in words[0]
        named = bool({"main", "test", "tests", "demo", "check"} & set(words))
        return named and not self.returns or self.takes(0) and not self.takes(arity)


def parse(cells: list[str]) -> list[Part]:
    """Return the cells' statements. The last cell must be valid; others may be sketches."""
    parts: list[Part] = []
    for number, cell in enumerate(cells, 1):
        try:
            tree = compile(cell, FILE, "exec", ast.PyCF_ONLY_AST)
        except SyntaxError:
            if number == len(cells):
                raise
            continue
        assert isinstance(tree, ast.Module)
        parts += [Part(node) for node in tree.body]
    return parts


def definitions(parts: list[Part]) -> dict[str, Part]:
    """Return functions, classes and Solution's methods, in order of last definition."""
    found: dict[str, Part] = {}
    for part in parts:
        members = [part] if part.name else []
        if part.name == "Solution" and isinstance(part.node, ast.ClassDef):
            found = {name: p for name, p in found.items() if name[0] != "."}
            members = [Part(n, ".") for n in part.node.body if isinstance(n, ast.FunctionDef)]
        for member in members:
            found.pop(member.name, None)
            found[member.name] = member
    return found


def choose(parts: list[Part], defined: dict[str, Part], name: str, arity: int) -> list[str]:
    """Return the name asked for if it is defined, else the functions that none uses."""
    for known in reversed(defined):
        if known in (name, "." + name):
            return [known]
    real = [p for p in defined.values() if not p.is_driver(arity)] or list(defined.values())
    used = {n for p in real for n in p.uses}
    used |= {n for p in parts if not p.name and p.binds & used for n in p.calls}  # T = table(9)
    functions = [p for p in real if isinstance(p.node, ast.FunctionDef) and p.name[:3] != ".__"]
    roots = [p for p in functions if p.name not in used] or functions
    if roots:
        return [p.name for p in [p for p in roots if p.takes(arity)] or roots]
    lambdas = [p for p in parts if isinstance(getattr(p.node, "value", None), ast.Lambda)]
    names = [getattr(t, "id", "") for p in lambdas for t in getattr(p.node, "targets", [])]
    if not names:
        raise NameError("the code defines no function, or only async ones")
    return [name] if name in names else names


def rival(parts: list[Part], choices: list[str]) -> str:
    """Return what else may be the solution, if anything: the last choice is a guess then."""
    if len(choices) > 1:
        return choices[-2].lstrip(".")
    name = "Solution" if choices[-1][0] == "." else choices[-1]
    versions = [p for p in parts if p.name == name and "overload" not in p.reads]
    return f"an earlier {name}" if len(versions) > 1 else ""


def without_examples(parts: list[Part], defined: dict[str, Part], entry: str) -> list[Part]:
    """Drop the statements that assert, read input or lead to the entry point."""
    avoid = {entry, "input"}
    while more := {n for n, p in defined.items() if p.uses & avoid} - avoid:
        avoid |= more

    def is_example(part: Part) -> bool:
        prints = isinstance(part.node, ast.Expr) and "print" in part.calls
        return prints or isinstance(part.node, ast.Assert) or bool(part.calls & avoid)

    return [p for p in parts if p.name or not is_example(p)]


def global_names(code: CodeType) -> set[str]:
    inner = [c for c in code.co_consts if isinstance(c, type(code))]
    return set(code.co_names).union(*map(global_names, inner))


def implicit(name: str, called: bool) -> object:
    """Return what a name means with no import, or None. bisect is a module and a function."""
    if name in IMPLICIT and not called:
        return __import__(name)
    for module in map(__import__, IMPLICIT):
        if name in getattr(module, "__all__", vars(module)):
            return getattr(module, name)
    return None


def explain(error: BaseException) -> str:
    line, trace = getattr(error, "lineno", 0), error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == FILE:
            line = trace.tb_lineno
        trace = trace.tb_next
    message = str(error.msg if isinstance(error, SyntaxError) else error)[:300]
    return type(error).__name__ + f": {message}" * bool(message) + f" (line {line})" * bool(line)


def forbidden(error: BaseException | None) -> str:
    """Return what the sandbox kept the code from, if that led to the error."""
    for _ in range(10):  # contexts can form a ring
        if error is None:
            break
        modules, trace = set(), error.__traceback__
        while trace:
            modules.add(str(trace.tb_frame.f_globals.get("__name__")).partition(".")[0])
            trace = trace.tb_next
        if isinstance(error, PermissionError) or type(error).__name__ == "gaierror":
            if modules & {"multiprocessing", "subprocess"}:
                return "starting processes"
            if "socket" in modules:
                return "the network"
            if getattr(error, "filename", None):
                return "files outside the working folder"
            return "other processes and the network"
        error = error.__context__
    return ""


def run(parts: list[Part], scope: dict[str, Any]) -> list[BaseException]:
    """Run each statement, and return the errors. One may not matter, as an unused import."""
    flags = __future__.annotations.compiler_flag  # annotations are never evaluated
    own = {n for p in parts for n in ([p.name] if p.name else p.binds)} | set(vars(builtins))
    called = {n for p in parts for n in p.calls}
    errors = []
    for part in parts:
        try:
            code = compile(ast.Module([part.node], []), FILE, "exec", flags)
        except SyntaxError:
            if part.name:
                raise
            continue
        for name in (part.reads & global_names(code)) - own - set(scope):
            if name not in part.binds and (value := implicit(name, name in called)) is not None:
                scope[name] = value
        try:
            exec(code, scope)
        except BaseException as error:
            errors.append(error)
    return errors


def load(given: str, cells: list[str], name: str, arity: int) -> tuple[Callable[..., object], str]:
    """Return the solution as a function, and the reply that describes it."""
    sys.setrecursionlimit(100_000)
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    parts = parse(cells)
    defined = definitions(parts)
    choices = choose(parts, defined, name, arity)
    entry = choices[-1]
    module = sys.modules["solution"] = type(sys)("solution")
    preamble = parse([given, ""])  # not last, so it may be a sketch
    errors = run(preamble + without_examples(parts, defined, entry), vars(module))

    def call(*args: object) -> object:
        owner = module.Solution() if entry[0] == "." else module
        return getattr(owner, entry.lstrip("."))(*args)

    description = {
        "entry": entry.lstrip("."),
        "errors": [explain(error) for error in errors[:1]],
        "rival": rival(parts, choices),
        "forbidden": forbidden(errors[0]) if errors else "",
    }
    return call, encode({"value": description})


solution: Callable[..., object] | None = None


def handle(request: str) -> str:
    global solution
    try:
        arguments = scan(request, 0)[0]
        if solution is None:
            solution, reply = load(**arguments)
            return reply
        value = solution(*arguments)
        try:
            return '{"value": ' + encode(value) + "}"
        except (TypeError, ValueError, OverflowError, RecursionError):
            return encode({"repr": repr(value)[:300]})
    except BaseException as error:
        failure = error
    if isinstance(failure, MemoryError):
        failure.__traceback__ = None  # frees what the solution's frames hold
    return encode({"error": explain(failure), "forbidden": forbidden(failure)})
