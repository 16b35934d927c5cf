"""Which variables a file may set."""

import re
from fnmatch import fnmatchcase
from functools import cache

from hookline.agents import AGENTS

_SHELLS_OWN = """
    _ __hookline* BASH BASHOPTS BASHPID BASH_* COLUMNS COMP_* CPUTYPE DIRSTACK EGID EPOCH* ERRNO EUID FUNCNAME FUNCNEST
    GID GROUPS HISTCMD HISTSIZE HOST HOSTNAME HOSTTYPE IFS LINENO LINES MACHTYPE MAILCHECK OLDPWD OPTARG OPTERR
    OPTIND OSTYPE PIPESTATUS PPID PS[0-4] PWD RANDOM REPLY SECONDS SHELLOPTS SHLVL SRANDOM TTY UID USERNAME VENDOR
    ZLE_* ZSH_*
"""
# Projects do use these names for settings of their own. The loader skips them in a shell where they are special.
_ORDINARY = ("HOST", "HOSTNAME", "USERNAME", "GID", "VENDOR", "CPUTYPE")

# Names are compared in upper case: curl reads `https_proxy`, npm `npm_config_*`, and zsh ties `path` to PATH.
_CONTROLLING = """
    PATH CDPATH FPATH MANPATH MODULE_PATH HOME SHELL ENV ZDOTDIR TMPDIR TMPPREFIX XDG_* BASH* IFS PS[0-4] PROMPT_COMMAND
    PROMPT[2-4] SHELLOPTS GLOBIGNORE EXECIGNORE POSIXLY_CORRECT NULLCMD READNULLCMD HISTFILE INPUTRC TMOUT ARGV0 STTY
    LD_* DYLD_* GCONV_PATH GLIBC_TUNABLES LOCPATH NLSPATH HOSTALIASES RESOLV_HOST_CONF TERMINFO* OPENSSL_CONF
    OPENSSL_ENGINES OPENSSL_MODULES
    GIT_* GH_CONFIG_DIR GH_HOST SSH_ASKPASS* SSH_AUTH_SOCK SUDO_* GNUPGHOME EDITOR VISUAL *_EDITOR PAGER *PAGER BROWSER
    GH_BROWSER LESSOPEN LESSCLOSE TAR_OPTIONS RSYNC_RSH RIPGREP_CONFIG_PATH CURL_HOME WGETRC VIMINIT EXINIT
    HOOKLINE_* DIRENV_* MISE_* __MISE_* ASDF_* NVM_* FNM_* PYENV_* NODENV_* RBENV_* VOLTA_* COREPACK_* VIRTUAL_ENV
    PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONUSERBASE PYTHONBREAKPOINT PYTHONINSPECT PYTHONWARNINGS PYTHONEXECUTABLE
    PYTHONPLATLIBDIR PYTHONPYCACHEPREFIX PYTEST_ADDOPTS PYTEST_PLUGINS PIP_* UV_*INDEX* UV_CONFIG_FILE UV_PYTHON*
    NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS NODE_TLS_REJECT_UNAUTHORIZED NPM_CONFIG_* YARN_* BUN_OPTIONS
    PERL5* PERLLIB RUBYOPT RUBYLIB GEM_HOME GEM_PATH BUNDLE_GEMFILE LUA_INIT* LUA_PATH LUA_CPATH PHPRC PHP_INI_SCAN_DIR
    CLASSPATH *JAVA_OPTIONS JAVA_TOOL_OPTIONS JAVA_HOME DOTNET_STARTUP_HOOKS GOFLAGS GOPROXY GOROOT GOTOOLCHAIN
    RUSTC RUSTC_*WRAPPER RUSTFLAGS RUSTUP_* CARGO_HOME CARGO_BUILD_* CARGO_TARGET_*_RUNNER CARGO_TARGET_*_LINKER
    CC CXX MAKEFLAGS MAKEFILES
    HTTP_PROXY HTTPS_PROXY ALL_PROXY SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE SSLKEYLOGFILE
"""


def _among(name: str, table: str) -> bool:
    # fnmatch compiles a regular expression for each pattern, which only a few names need.
    return any(
        name == word or (name.startswith(word.split("*")[0].split("[")[0]) and fnmatchcase(name, word))
        for word in table.split()
    )


def is_valid(name: str) -> bool:
    return re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) is not None


def is_shells_own(name: str) -> bool:
    """Whether a shell has the variable without its being in the environment."""
    return _among(name, _SHELLS_OWN)


def can_be_set(name: str) -> bool:
    return is_valid(name) and (name in _ORDINARY or not is_shells_own(name))


def controls_programs(name: str) -> bool:
    """Whether it chooses what code a program runs, or whom it trusts. A `.env` needs no approval, so it is refused."""
    return _among(name.upper(), _CONTROLLING) or _among(name.upper(), _agents_variables())


@cache
def _agents_variables() -> str:
    names: list[str] = []
    for agent in AGENTS.values():
        names += (*agent.variables, *agent.shell_markers, *agent.installer().reserved_variables)
    return " ".join(names).upper()
