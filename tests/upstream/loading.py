"""Imports one of NumPy's test files from where it is installed, instrumented in memory.

Each call `f(x)` runs as `route(f)(x)`, which adds no frame and no reference to `x`. A statement of
a module or class that raises becomes one failing test, instead of losing the file.
"""

import ast
import builtins
import sys
import types
import warnings

from upstream.calls import route
from upstream.namespace import import_for_tests, numpy_original


def load(path, name):
    tree = ast.parse(path.read_bytes(), path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") != "__route__":
            router = ast.copy_location(ast.Name("__route__", ast.Load()), node)
            node.func = ast.copy_location(ast.Call(router, [node.func], []), node)
    _guard_statements(tree)
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__, module.__lost__ = str(path), {}
    hooks = {"__import__": import_for_tests, "__route__": route, "__keep_error__": _keep_error}
    hooks["__member__"] = _member
    module.__builtins__ = vars(builtins) | hooks
    with warnings.catch_warnings(action="ignore"):
        exec(compile(tree, path, "exec"), vars(module))
    return module


def _guard_statements(scope):
    for index, statement in enumerate(scope.body):
        if isinstance(statement, ast.ClassDef):
            _guard_statements(statement)
        elif isinstance(scope, ast.ClassDef) and isinstance(statement, ast.Assign):
            wrapper = ast.copy_location(ast.Name("__member__", ast.Load()), statement)
            statement.value = ast.copy_location(ast.Call(wrapper, [statement.value], []), statement)
        elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            continue
        name = getattr(statement, "name", None) or _first_target(statement)
        source = f"try: pass\nexcept Exception: __keep_error__(globals(), locals(), {name!r})"
        (guard,) = ast.parse(source).body
        for node in ast.walk(guard):
            ast.copy_location(node, statement)
        guard.body = [statement]
        scope.body[index] = guard


def _member(value):
    """In a class, NumPy's compiled functions do not become methods, so ours must not."""
    is_compiled = isinstance(numpy_original(value), types.BuiltinFunctionType)
    return staticmethod(value) if is_compiled else value


def _first_target(statement):
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return next((node.id for node in names if isinstance(node.ctx, ast.Store)), "statement")


def _keep_error(module, scope, name):
    error = module["__lost__"][name] = sys.exception()

    def fail(self=None):
        raise error

    scope[name if name.startswith("test") else f"test_definition_of_{name}"] = fail
