"""Which files hold secrets by default."""

import os
import re
from collections.abc import Callable

from hookline.agents import AGENTS
from hookline.guard import disk
from hookline.shell import names

ENVIRONMENT, PRIVATE_KEY = "environment secrets", "a private key"

_SAMPLES = names(
    "example examples sample template tmpl tpl dist default defaults schema stub j2 md ts js py enc gpg age"
)
# Most of a large tree, ruled out in one step.
_COMMON = (".py", ".js", ".ts", ".tsx", ".go", ".rs", ".java", ".c", ".h", ".o", ".md", ".html", ".png", ".jpg")
_NAMES = names(
    ".netrc _netrc .pgpass .my.cnf .git-credentials .pypirc .vault-token .dev.vars .s3cfg .boto master.key kubeconfig "
    "application_default_credentials.json credentials.tfrc.json"
)
# The ends of paths, wherever the home directory is.
_STORES = (
    "/.aws/credentials",
    "/.kube/config",
    "/.docker/config.json",
    "/.config/gh/hosts.yml",
    "/.config/glab-cli/config.yml",
    "/.config/rclone/rclone.conf",
    "/.config/doctl/config.yaml",
    "/.config/sops/age/keys.txt",
    "/.cargo/credentials",
    "/.cargo/credentials.toml",
    "/.gem/credentials",
    *(path.lower() for agent in AGENTS.values() for path in agent.files("", {}).credentials),
    "/huggingface/token",
    "/etc/shadow",
)
_STORE_FOLDERS = ("/.aws/sso/cache/", "/.aws/cli/cache/", "/.gnupg/private-keys", "/gcloud/legacy_credentials/")
_KEY_STORES = (".p12", ".pfx", ".jks", ".keystore", ".ppk", ".p8")
_SSH_KEY = r"(id_(rsa|dsa|ecdsa|ed25519)[\w-]*|[\w-]+_(rsa|ed25519)|(deploy|private|ssh_host\w*)_key)(\.(bak|old))?"
_JSON_NAMES = "credentials|service.?account|client_secret|adminsdk|(^|[-_])key.json"
_PUBLIC_IN_SSH = ("known_hosts", "config", "authorized_keys", "allowed_signers")
_PRIVATE = (
    r'PRIVATE KEY|"(private_key|client_secret|refresh_token)"\s*:\s*"[^"]|(?m:^[^#;\n]*_(authToken|password)=[^$\n])'
)


def kind_of(path: str) -> str:
    """What kind of secret the file is, or ""."""
    return _kind(path, _holds_secret)


def may_be_secret(path: str) -> bool:
    """By its path alone."""
    return not path.endswith(_COMMON) and bool(_kind(path, lambda _, by_name: True))


def _kind(path: str, holds_secret: Callable[[str, bool], bool]) -> str:
    folder, name = os.path.split(path.lower())
    name = name.strip("#").removesuffix("~")  # An editor's backup is as secret as its file.
    pieces = re.split("[-_.]", name)
    if name.startswith((".env.", ".env-", ".env_")) or name.endswith(".env"):
        is_code = name in ("process.env", "import.meta.env")
        return "" if is_code or _SAMPLES.intersection(pieces) or os.path.isdir(path) else ENVIRONMENT
    if name.endswith(".pub") or pieces[-1] in _SAMPLES:
        return ""
    if _is_key(path, folder, name, holds_secret):
        return PRIVATE_KEY
    return "credentials" if _is_store(path, folder, name) or _is_login_file(path, name, holds_secret) else ""


def _is_key(path: str, folder: str, name: str, holds_secret: Callable[[str, bool], bool]) -> bool:
    if name.endswith(_KEY_STORES) or ("_" in name and re.fullmatch(_SSH_KEY, name) and not os.path.isdir(path)):
        return True
    if "." not in name and "key" in name:
        return holds_secret(path, False)
    if folder.endswith("/.ssh"):
        return not name.startswith(_PUBLIC_IN_SSH)
    if name.endswith((".pem", ".key")):
        is_public = re.search("pub|cert|chain|crt|csr|bundle|^ca", name) and "key." not in name.replace("pubkey", "")
        return holds_secret(path, not is_public and "public" not in name)
    return False


def _is_store(path: str, folder: str, name: str) -> bool:
    """Whether a tool is known to keep its credentials there."""
    if name in _NAMES or f"{folder}/{name}".endswith(_STORES) or any(part in path for part in _STORE_FOLDERS):
        return True
    return folder.endswith(("/.azure", "/.config/gcloud")) and bool(re.search("token|credential|principal", name))


def _is_login_file(path: str, name: str, holds_secret: Callable[[str, bool], bool]) -> bool:
    if name == ".npmrc":
        # A project's own file is mostly settings. The one in a home directory is where `npm login` writes.
        folder = os.path.dirname(path)
        can_tell = any(os.path.exists(os.path.join(folder, each)) for each in (name, "package.json", ".git"))
        return holds_secret(path, not can_tell)
    return name.endswith(".json") and bool(re.search(_JSON_NAMES, name)) and holds_secret(path, True)


def _holds_secret(path: str, by_name: bool) -> bool:
    """For names that both secrets and harmless files go by, the content decides. If it cannot, `by_name` does."""
    text = disk.head(path, 16_384) or ""
    if re.search(_PRIVATE, text):
        return True
    return by_name and "-----BEGIN" not in text and not (path.endswith(".json") and len(text) > 200)
