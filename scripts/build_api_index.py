"""Generate the abstractor's index of library names, parameter names and return types.

Run it in a virtual environment that holds the libraries (docs/architecture.md lists them). It
imports the fixed list below and reads signatures, type stubs and docstrings.
"""

import ast
import contextlib
import importlib
import importlib.metadata
import inspect
import json
import os
import pkgutil
import re
import sys
import warnings
import zipfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from types import ModuleType

import typeshed_client

TARGET = Path(__file__).parents[1] / "lids/ingest/abstractor/api_index.zip"

# The libraries, by how many levels of their subpackages are searched.
BY_DEPTH = (
    """builtins os sys re math random time datetime json csv pickle glob pathlib io itertools
    functools collections copy string statistics shutil zipfile gzip sqlite3 warnings logging
    subprocess smtplib ftplib imaplib hashlib hmac argparse operator pylab""",
    """urllib numpy seaborn xgboost lightgbm requests tqdm joblib PIL polars plotly nltk networkx
    category_encoders torch""",
    "pandas scipy sklearn matplotlib imblearn keras statsmodels",
)
LIBRARIES = {name: depth for depth, names in enumerate(BY_DEPTH) for name in names.split()}
EXTRA_MODULES = """os.path sklearn.experimental.enable_iterative_imputer
    sklearn.experimental.enable_halving_search_cv torch.nn.functional torch.nn.init torch.nn.utils
    torch.utils.data torch.optim.lr_scheduler nltk.stem.porter nltk.stem.snowball
    statsmodels.tsa.arima.model statsmodels.tsa.statespace.sarimax pandas.core.frame
    pandas.core.series nltk.sentiment.vader""".split()  # noqa: SIM905
SKIPPED = re.compile(
    r"(^|\.)(_|tests?\b|testing|conftest|setup|distutils|f2py|src|core|compat|externals|sandbox"
    r"|backends?|sphinxext|validators|book|app|draw|examples|util$|legacy|distributed|onnx|ao|fx"
    r"|quantization|contrib|tools\.sm_|[A-Za-z]+Plugin|graph_objs\.|datasets\.)"
)
# Abbreviations that annotations and docstrings use for classes.
COMMON_TYPES = {
    "DataFrame": "pandas.DataFrame",
    "Series": "pandas.Series",
    "ndarray": "numpy.ndarray",
    "NDArray": "numpy.ndarray",
    "array": "numpy.ndarray",
    "Axes": "matplotlib.axes.Axes",
    "Figure": "matplotlib.figure.Figure",
    "str": "builtin.str",
    "list": "builtin.list",
    "dict": "builtin.dict",
}
RETURNS = re.compile(r"^Returns\n-+\n(.*?)(?=^\S[^\n]*\n-{3}|\Z)", re.MULTILINE | re.DOTALL)
POSITIONAL_KINDS = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def shown(name: str) -> str:
    return re.sub(r"^builtins\b", "builtin", name)


def library_of(name: str) -> str:
    return name.partition(".")[0]


def import_modules() -> dict[str, ModuleType]:
    modules = {}
    pending = [(name, 0) for name in EXTRA_MODULES] + list(LIBRARIES.items())
    for name, levels in pending:
        try:
            with contextlib.redirect_stdout(None):  # some modules print a report
                module = modules[name] = importlib.import_module(name)
        except (ImportError, OSError, RuntimeError, AttributeError) as error:
            if name in LIBRARIES:
                sys.exit(f"Install {name} first: {error}")
            continue
        if levels:
            found = pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}.")
            pending += [(m.name, levels - 1) for m in found if not SKIPPED.search(m.name)]
    return modules


def members(owner: object) -> dict[str, object]:
    found = {}
    for name in sorted({*dir(owner), *getattr(owner, "__all__", ())}):
        if not name.startswith("_"):
            try:
                found[name] = getattr(owner, name)
            except (AttributeError, ImportError, RuntimeError):
                continue
    return found


@cache
def stub_names(module: str) -> dict:
    try:
        return typeshed_client.get_stub_names(module) or {}
    except (typeshed_client.parser.InvalidStub, SyntaxError, RuntimeError):
        return {}


def stub_of(module: str, path: list[str]) -> list[ast.FunctionDef]:
    """Return the overloads that a type stub declares for a function or method."""
    info = stub_names(module).get(path[0])
    for _ in range(5):
        if info and isinstance(info.ast, typeshed_client.ImportedName) and info.ast.name:
            info = stub_names(".".join(info.ast.module_name)).get(info.ast.name)
    for name in path[1:]:
        info = info and (info.child_nodes or {}).get(name)
    nodes = getattr(info.ast, "definitions", [info.ast]) if info else []
    return [node for node in nodes if isinstance(node, ast.FunctionDef)]


class Index:
    def __init__(self, modules: dict[str, ModuleType]) -> None:
        self.entries: dict[str, list[str]] = {}
        self.names: dict[int, str] = {}  # an object's public name, by its identity
        self.classes: dict[str, list[str]] = defaultdict(list)
        self.done: set[int] = set()
        exports = self._exports(modules)
        for name, item in exports:
            if self.names.setdefault(id(item), name) == name and inspect.isclass(item):
                self.classes[item.__name__].append(name)
        for name, item in exports:
            self._add(name, item)

    def _exports(self, modules: dict[str, ModuleType]) -> list[tuple[str, object]]:
        """List every public name of everything, the best name of each object first."""
        ranked = []
        for path, module in modules.items():
            self.entries[shown(path)] = ["module"]
            for name, item in members(module).items():
                home = getattr(item, "__module__", None)
                home = item.__name__ if inspect.ismodule(item) else home
                home = home if isinstance(home, str) else path
                is_foreign = library_of(home) in LIBRARIES and library_of(home) != library_of(path)
                declared = name in getattr(module, "__all__", ())
                if inspect.ismodule(item):
                    if home in modules and home != f"{path}.{name}" and not is_foreign:
                        self.entries.setdefault(f"{path}.{name}", ["alias", "", home])
                elif callable(item) and (
                    declared or not is_foreign or path in ("pylab", "builtins")
                ):
                    own_name = str(getattr(item, "__name__", name)) == name
                    rank = (
                        is_foreign or path == "pylab",
                        not own_name,
                        not declared and not f"{home}.".startswith(f"{path}."),
                        path.count("."),
                    )
                    ranked.append((rank, shown(f"{path}.{name}"), item))
        return [(name, item) for _, name, item in sorted(ranked, key=lambda row: row[:2])]

    def _add(self, name: str, item: object) -> None:
        public = self.names[id(item)]
        same = name.rpartition(".")[2] == public.rpartition(".")[2]
        if name in self.entries and self.entries[name][0] == "module" and name != public:
            return
        if name != public and same and (library_of(name) in (library_of(public), "pylab")):
            self.entries[name] = ["alias", "", public]
        elif inspect.isclass(item):
            self._add_class(name, item)
        else:
            module, _, short = name.rpartition(".")
            stubs = stub_of(module.replace("builtin", "builtins"), [short])
            self.entries[name] = self._function(item, name, stubs, is_method=False)

    def _class_name(self, item: type) -> str:
        return self.names.get(id(item)) or shown(f"{item.__module__}.{item.__qualname__}")

    def _add_class(self, name: str, item: type) -> None:
        ancestors = [c for c in inspect.getmro(item) if c is not object]
        bases = [self._class_name(c) for c in ancestors]
        bases = [base for base in bases if base != name]
        self.entries[name] = ["class", " ".join(parameters(item, [])), "", " ".join(bases)]
        for ancestor in ancestors:
            if id(ancestor) not in self.done:
                self.done.add(id(ancestor))
                self._add_members(ancestor)

    def _add_members(self, owner: type) -> None:
        prefix = self._class_name(owner)
        # Plotly's thousands of attributes are data, and no call goes through them.
        wants_properties = library_of(prefix) != "plotly"
        for name, raw in vars(owner).items():
            if name.startswith("_"):
                continue
            stubs = stub_of(owner.__module__, [owner.__name__, name])
            if not stubs and prefix.startswith("pandas."):
                stubs = stub_of("pandas", [owner.__name__, name])
            full_name = f"{prefix}.{name}"
            if accessor := getattr(raw, "_accessor", None):  # as pandas's `plot` and `str`
                self.entries[full_name] = ["class", "", "", self._class_name(accessor)]
                self._add_class(self._class_name(accessor), accessor)
            elif callable(raw) or isinstance(raw, classmethod):
                function = getattr(raw, "__func__", raw)
                is_method = not isinstance(raw, staticmethod)
                self.entries[full_name] = self._function(function, full_name, stubs, is_method)
            elif wants_properties:
                getter = getattr(raw, "fget", None)
                result = self._result(getter, full_name, stubs) if getter or stubs else ""
                self.entries[full_name] = ["property", "", result]

    def _function(
        self, item: object, name: str, stubs: list[ast.FunctionDef], is_method: bool
    ) -> list[str]:
        names = parameters(item, stubs)
        if is_method and names[:1] in (["self"], ["cls"], ["type"]):
            names = names[1:]
        return ["function", " ".join(names), self._result(item, name, stubs)]

    def _result(self, item: object, name: str, stubs: list[ast.FunctionDef]) -> str:
        """Take the return type from the annotation, else from a stub, else from the docstring."""
        annotation = getattr(item, "__annotations__", None)
        annotation = annotation.get("return") if isinstance(annotation, dict) else None
        if inspect.isclass(annotation) and id(annotation) in self.names:
            annotation = self.names[id(annotation)]
        spellings = [str(annotation)] if annotation else []
        spellings += [ast.unparse(stub.returns) for stub in stubs if stub.returns]
        if section := RETURNS.search(inspect.getdoc(item) or ""):
            heads = [line for line in section[1].splitlines() if line[:1].strip()]
            types = ["Self" if h.startswith("self") else h.split(" : ")[-1] for h in heads]
            spellings.append(types[0] if len(types) == 1 else f"tuple[{', '.join(types)}]")
        return next(filter(None, (self._type(spelling, name) for spelling in spellings)), "")

    def _type(self, spelling: str, user: str) -> str:
        if pair := re.fullmatch(r"[tT]uple\[([^\[\],]+), ([^\[\],]+)\]", spelling):
            types = [self._type(part, user) for part in pair.groups()]
            return ",".join(types) if all(types) else ""
        for option in re.split(
            r" \| | or |, ", re.sub(r"^(\w+\.)?(Optional|Union)\[", "", spelling)
        ):
            word = re.search(r"[A-Za-z_][\w.]*", option.replace(":class:", "").replace(":obj:", ""))
            short = word[0].rstrip(".").rpartition(".")[2] if word else ""
            if short in ("Self", "NDFrameT"):
                return "Self"
            own = [n for n in self.classes.get(short, ()) if library_of(n) == library_of(user)]
            if word and word[0] in self.classes.get(short, ()):
                own = [word[0]]
            found = own[0] if own else COMMON_TYPES.get(short, "")
            if found and (not found.startswith("builtin.") or short in COMMON_TYPES):
                return found
        return ""


def parameters(item: object, stubs: list[ast.FunctionDef]) -> list[str]:
    """Name the positional parameters, from the signature or else from a stub."""
    try:
        found = inspect.signature(item).parameters.values()
    except (TypeError, ValueError):
        found = []
    names = [parameter.name for parameter in found if parameter.kind in POSITIONAL_KINDS]
    if not any(parameter.kind == parameter.VAR_POSITIONAL for parameter in found):
        # Older releases took by position what is keyword-only today.
        names += [
            parameter.name for parameter in found if parameter.kind == parameter.KEYWORD_ONLY
        ][:4]
    if names in ([], ["self"]) and stubs:
        return [argument.arg for argument in (*stubs[0].args.posonlyargs, *stubs[0].args.args)]
    return names


def main() -> None:
    warnings.simplefilter("ignore")
    os.environ.update(KERAS_BACKEND="torch", MPLBACKEND="agg")
    by_library: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for name, entry in sorted(Index(import_modules()).entries.items()):
        while not entry[-1]:
            entry.pop()
        by_library[library_of(name)][name] = entry
    distributions = importlib.metadata.packages_distributions()
    versions = {
        name: importlib.metadata.version(distributions[name][0])
        for name in LIBRARIES
        if name in distributions
    }
    with zipfile.ZipFile(TARGET, "w") as archive:
        archive.comment = json.dumps(versions).encode()
        for library, entries in by_library.items():
            content = json.dumps(entries, separators=(",", ":"))
            archive.writestr(zipfile.ZipInfo(f"{library}.json"), content, zipfile.ZIP_DEFLATED, 9)
    print(f"{sum(map(len, by_library.values()))} names, {TARGET.stat().st_size} bytes")


if __name__ == "__main__":
    main()
