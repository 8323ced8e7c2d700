"""The version of an asset's code: a digest of every definition that its function can reach, and of their data files.

The source is parsed and not imported, which would take seconds. Comments, docstrings, type annotations, layout and
the module in which a definition lies leave the version as it is.
"""

import ast
import json
import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from .files import write_text
from .fingerprint import fingerprint

PACKAGE = Path(__file__).parents[1]

_IGNORED_FIELDS = {"annotation", "returns", "type_comment", "type_params", "ctx", "kind"}
_DECLARATIONS = {"Table", "column"}
_LAZY_NAME = re.compile(r"(\.+)([\w.]+):(\w+)")
"""A definition named in a string, as catalogues do in order to import it late: `.ease:Ease`."""
_DATA_FILE = re.compile(r"[\w.-]+\.(toml|tsv|csv|json|txt|jinja)")


class Symbol(NamedTuple):
    """A top-level name of a module, or with None the whole module."""

    file: Path
    name: str | None


def code_versions(roots: Mapping[str, Sequence[Any]]) -> dict[str, str]:
    """A version for each list of functions and classes. Their own decorators do not count."""
    symbols = {name: list(map(symbol_of, listed)) for name, listed in roots.items()}
    files = {symbol.file for listed in symbols.values() for symbol in listed}.union(_package_files())
    state = fingerprint(symbols, [xxhash.xxh3_64_hexdigest(file.read_bytes()) for file in sorted(files)])
    # Parsing takes half a second, so the answer is kept beside the bytecode.
    remembered = Path(cache_from_source(__file__)).with_name("code_versions.json")
    with suppress(OSError, ValueError, KeyError):
        return dict(json.loads(remembered.read_bytes())[state])
    versions = versions_of(symbols)
    with suppress(OSError):
        write_text(remembered, json.dumps({state: versions}))
    return versions


def versions_of(roots: Mapping[str, Sequence[Symbol]]) -> dict[str, str]:
    try:
        return {name: fingerprint(sorted(set().union(*reachable(listed).values()))) for name, listed in roots.items()}
    finally:
        _module.cache_clear()


def symbol_of(definition: Any) -> Symbol:
    return Symbol(Path(str(sys.modules[definition.__module__].__file__)), definition.__name__)


def files_version(files: Iterable[Path]) -> str:
    """The version of Python files taken whole, as for a user's ranker. One that does not parse counts by its bytes."""

    def digest(file: Path) -> str:
        try:
            return fingerprint(_Definition(_Module(file), ast.parse(file.read_bytes()), keeps_imports=True).tokens)
        except (SyntaxError, ValueError):
            return xxhash.xxh3_64_hexdigest(file.read_bytes())

    return fingerprint(sorted(map(digest, files)))


def _package_files() -> Iterator[Path]:
    return (file for file in PACKAGE.rglob("*.*") if "__pycache__" not in file.parts and file.is_file())


def reachable(roots: Sequence[Symbol]) -> dict[Symbol, set[str]]:
    """The roots and all that they refer to, in turn, each with the digests of its definitions."""
    found: dict[Symbol, set[str]] = {}
    waiting = set(roots)
    while waiting:
        symbol = waiting.pop()
        found[symbol], references = _module(symbol.file).look_up(symbol.name, decorators=symbol not in roots)
        waiting |= references - found.keys()
    return found


@dataclass
class _Module:
    file: Path
    definitions: dict[str | None, list[ast.AST]] = field(default_factory=lambda: defaultdict(list))
    """Under None, the statements that define no name: they count for every name of the module."""
    imports: dict[str, set[Symbol | str]] = field(default_factory=lambda: defaultdict(set))
    """A string names something of another library."""
    _found: dict[tuple[str | None, bool], tuple[set[str], set[Symbol]]] = field(default_factory=dict)

    def look_up(self, name: str | None, decorators: bool) -> tuple[set[str], set[Symbol]]:
        """The digests of a name's definitions, and what they refer to."""
        if name is None:
            return set(), {Symbol(self.file, each) for each in [*self.definitions, *self.imports] if each}
        if (name, decorators) not in self._found:
            origins = self.imports.get(name, set())
            digests = {f"{name}={each}" for each in origins if isinstance(each, str)}
            references = {each for each in origins if isinstance(each, Symbol)}
            for node in [*self.definitions.get(name, ()), *self.definitions.get(None, ())]:
                definition = _Definition(self, node, decorators)
                digests.add(fingerprint(definition.tokens))
                references |= definition.references
            self._found[name, decorators] = digests, references
        return self._found[name, decorators]

    def resolve(self, level: int, dotted: str) -> Path | None:
        """The source of one of our own modules. A lazy package's names are those of its stub."""
        parts = dotted.split(".") if dotted else []
        if not level and parts[0] != PACKAGE.name:
            return None
        path = self.file.parents[level - 1].joinpath(*parts) if level else PACKAGE.parent.joinpath(*parts)
        return next(filter(Path.is_file, (path / "__init__.pyi", path / "__init__.py", path.with_suffix(".py"))), None)

    def add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        level, parent = (node.level, node.module or "") if isinstance(node, ast.ImportFrom) else (0, "")
        for alias in node.names:
            dotted = f"{parent}.{alias.name}".strip(".")
            origin: Symbol | str = dotted
            if module := self.resolve(level, dotted):
                origin = Symbol(module, None)
            elif isinstance(node, ast.ImportFrom) and (module := self.resolve(level, parent)):
                origin = Symbol(module, alias.name)
            self.imports[alias.asname or alias.name.partition(".")[0]].add(origin)

    def imported_module(self, node: ast.expr) -> Path | None:
        origins = self.imports.get(node.id, ()) if isinstance(node, ast.Name) else ()
        return next((each.file for each in origins if isinstance(each, Symbol) and each.name is None), None)


@cache
def _module(file: Path) -> _Module:
    module, tree = _Module(file), ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module.add_import(node)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            module.definitions[node.name].append(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            for name in (each for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)):
                module.definitions[name.id].append(node)
        elif not _is_inert(node) and not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            module.definitions[None].append(node)
    return module


def _is_inert(node: object, keeps_imports: bool = False) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or (isinstance(node, ast.Import | ast.ImportFrom) and not keeps_imports)


class _Definition:
    """A syntax tree as tokens that are the same under every Python, with the symbols that it refers to."""

    def __init__(self, module: _Module, node: ast.AST, decorators: bool = True, keeps_imports: bool = False) -> None:
        self.tokens: list[str] = []
        self.references: set[Symbol] = set()
        self._module, self._keeps_imports = module, keeps_imports
        self._add_fields(node, _IGNORED_FIELDS if decorators else {*_IGNORED_FIELDS, "decorator_list"})

    def _add(self, node: object) -> None:
        if isinstance(node, ast.Name):
            self._refer(Symbol(self._module.file, node.id))
        elif isinstance(node, ast.Attribute) and (module := self._module.imported_module(node.value)):
            self._refer(Symbol(module, node.attr))
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _DECLARATIONS:
            # Schemas are fingerprinted by themselves, so that rewording a column's description rebuilds nothing.
            self.tokens.append("declaration")
        elif isinstance(node, ast.AST):
            self._add_fields(node, _IGNORED_FIELDS)
        elif isinstance(node, list):
            for each in node:
                if not _is_inert(each, self._keeps_imports):
                    self._add(each)
        elif isinstance(node, str):
            self._add_text(node)
        else:
            self.tokens.append(repr(node))

    def _add_fields(self, node: ast.AST, ignored: set[str]) -> None:
        self.tokens.append(f"({type(node).__name__}")
        for name, value in ast.iter_fields(node):
            if name not in ignored and value is not None and value != []:
                self.tokens.append(f"{name}:")
                self._add(value)
        self.tokens.append(")")

    def _add_text(self, text: str) -> None:
        if (lazy := _LAZY_NAME.fullmatch(text)) and (module := self._module.resolve(len(lazy[1]), lazy[2])):
            self._refer(Symbol(module, lazy[3]))
            return
        self.tokens.append(ascii(text))
        if _DATA_FILE.fullmatch(text) and self._module.file.is_relative_to(PACKAGE):
            self.tokens += map(_data_digest, _data_files(self._module.file.parent, text))

    def _refer(self, symbol: Symbol) -> None:
        self.tokens.append(str(symbol.name))
        self.references.add(symbol)


def _data_files(folder: Path, name: str) -> list[Path]:
    """The file beside the module, or the whole subfolder that holds it, since templates include each other."""
    found = (
        file for each in folder.glob(f"*/{name}") if "__pycache__" not in each.parts for file in each.parent.iterdir()
    )
    return sorted(file for file in [*folder.glob(name), *found] if file.is_file() and not file.name.startswith("."))


def _data_digest(file: Path) -> str:
    text = file.read_text("utf-8")
    if file.suffix == ".toml":
        return fingerprint(repr(tomllib.loads(text)))
    return fingerprint([line for line in text.splitlines() if not (file.suffix == ".tsv" and line.startswith("#"))])
