"""The names of things that a build or an install makes again, and of those that nothing does."""

import os
import re

from hookline.shell import names

# Nobody keeps work under these names.
_CACHES = names(
    "node_modules bower_components jspm_packages .pnpm-store __pycache__ __pypackages__ .venv venv .tox .nox .eggs "
    ".pytest_cache .mypy_cache .ruff_cache .hypothesis .pytype .pyre .ipynb_checkpoints htmlcov .nyc_output "
    ".next .nuxt .output .svelte-kit .astro .angular .docusaurus .expo .turbo .nx .vite .parcel-cache .sass-cache "
    ".cache .gradle .dart_tool .stack-work dist-newstyle .zig-cache zig-cache zig-out .terraform .terragrunt-cache "
    ".serverless .aws-sam cdk.out DerivedData Pods CMakeFiles .build _build storybook-static playwright-report "
    ".jekyll-cache .import_linter_cache .swc .rollup.cache .webpack elm-stuff .ccls-cache"
)
_ALSO_CHOSEN_BY_USERS = names("venv Pods _build .build .output .cache")
# These are usually output, but a repository may also keep source under them.
_OUTPUTS = names("build dist out target obj coverage _site __generated__ test-results lib-cov")
# These are output only where the repository ignores them.
_OUTPUTS_IF_IGNORED = names("bin lib vendor deps site public gen generated cache tmp temp .tmp")
_COMPILED = (".pyc", ".pyo", ".o", ".obj", ".class", ".tsbuildinfo", ".gcda", ".gcno", ".DS_Store", "Thumbs.db")
_COMPILED_NAMES = (".coverage", ".eslintcache", ".stylelintcache", "coverage.xml", "lcov.info", "CMakeCache.txt")
# These count only where the repository ignores them.
_LEFTOVERS = (".log", ".tmp", ".swp", ".pid", ".so", ".a", ".dylib", ".dll", ".exe", ".map", ".d.ts", ".whl")
_IRREPLACEABLE = (
    r"^\.env($|[._-]|rc)|^\.dev\.vars|^\.(npmrc|pypirc|netrc|secrets)$|^id_(rsa|dsa|ecdsa|ed25519)$|"
    r"^(secrets?|credentials?|service[-_]?account[\w-]*)\.(json|ya?ml|toml)$|^local[._]settings\.|\.local\.\w+$|"
    r"\.(env|db|db3|sqlite3?|duckdb|mdb|accdb|rdb|realm|kdbx|pem|key|p8|p12|pfx|jks|keystore|tfstate|tfvars)$"
)
_SPARE_COPY = r"(^|[._-])(example|sample|template|dist|bak|backup|old|orig|tmp|temp|cache|test|tests|thumbs)($|[._-])"


def is_cache(name: str) -> bool:
    return name in _CACHES or name.endswith((".egg-info", ".dist-info")) or name.startswith((".venv", "cmake-build-"))


def is_tools_own(name: str) -> bool:
    """Whether it is a cache with a name that no user would choose for a folder."""
    return is_cache(name) and name not in _ALSO_CHOSEN_BY_USERS and not name.startswith(".venv")


def is_output(name: str, ignored: bool = True) -> bool:
    return name in _OUTPUTS or (ignored and (name in _OUTPUTS_IF_IGNORED or name.startswith(("build-", "dist-"))))


def is_compiled(name: str) -> bool:
    return name.endswith(_COMPILED) or name.startswith(_COMPILED_NAMES)


def is_leftover(path: str) -> bool:
    is_transpiled = path.endswith(".js") and any(os.path.exists(path[:-2] + source) for source in ("ts", "tsx"))
    return is_transpiled or path.endswith(_LEFTOVERS) or ".log." in os.path.basename(path)


def is_rebuildable(path: str) -> bool:
    """By its name alone, for a path that cannot be looked at."""
    parts = path.split("/")
    is_made = any(is_cache(part) or is_output(part, ignored=False) or part in ("tmp", "cache") for part in parts)
    return ".." not in parts and (is_made or is_compiled(parts[-1]))


def is_irreplaceable(path: str) -> bool:
    """Whether the name is that of local settings, a key or a database, which projects keep out of git."""
    name = os.path.basename(path).lower()
    return bool(re.search(_IRREPLACEABLE, name)) and not re.search(_SPARE_COPY, name)
