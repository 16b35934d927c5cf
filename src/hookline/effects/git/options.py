"""The one table of git's options, in the notation of `shell.parse_options`.

An entry lists each option that takes a value, so that the value is not read as an operand, and each flag that is
asked about, so that its short form and its abbreviations are understood.
"""

from hookline.shell import GitCall, Options, parse_options
from hookline.shell.gitcall import REBASE_OPTIONS

_FORCE = "f|force"
_DRY_RUN = "n|dry-run"
_PATHSPECS = "pathspec-from-file="
_HUNKS = f"p|patch U|unified= inter-hunk-context= {_PATHSPECS}"
_SIDES = "2|ours 3|theirs conflict="
_LISTING = "l|list contains= no-contains= merged= no-merged= points-at= sort= format="
_STRATEGY = "strategy= X|strategy-option= S|gpg-sign=? verify"
_DIFF = "p|patch output= S= G="
_ADD = f"{_DRY_RUN} {_HUNKS} A|all u|update i|interactive e|edit chmod="
_PUSH = (
    f"{_FORCE} {_DRY_RUN} force-with-lease=? force-if-includes mirror d|delete prune all branches tags follow-tags "
    "repo= o|push-option= receive-pack= exec= recurse-submodules= signed=? verify"
)

OPTIONS = {
    "add": _ADD,
    "am": "verify C= p= directory= exclude= include= S|gpg-sign=?",
    "apply": "R|reverse check stat numstat summary apply cached p= C= directory= exclude= include=",
    "blame": _DIFF,
    "branch": (
        f"{_FORCE} {_LISTING} d|delete r|remotes m|move c|copy u|set-upstream-to= unset-upstream edit-description "
        "t|track=?"
    ),
    "cat-file": "",
    "checkout": f"{_FORCE} {_HUNKS} {_SIDES} b|create= B|force-create= orphan= d|detach t|track=? q|quiet",
    "checkout-index": f"{_FORCE} prefix=",
    "cherry-pick": f"{_STRATEGY} m|mainline=",
    "clean": f"{_FORCE} {_DRY_RUN} e|exclude= i|interactive",
    "clone": "b|branch= o|origin= c|config= u|upload-pack= j|jobs=",
    "commit": (
        f"{_HUNKS} a|all amend m|message= F|file= C|reuse-message= c|reedit-message= fixup= squash= author= date= "
        "t|template= cleanup= trailer= i|include o|only interactive dry-run short porcelain S|gpg-sign=? "
        "u|untracked-files=? allow-empty allow-empty-message verify n|no-verify"
    ),
    "config": (
        "f|file= blob= type= default= comment= value= l|list get get-all get-regexp get-urlmatch unset unset-all "
        "remove-section rename-section e|edit"
    ),
    "diff": _DIFF,
    "fetch": f"{_FORCE} dry-run depth= deepen= shallow-since= j|jobs= o|server-option= upload-pack= refmap=",
    "filter-branch": "d=",
    "filter-repo": "replace-text= path= analyze dry-run",
    "gc": "prune=?",
    "lfs": "I|include= X|exclude=",
    "log": _DIFF,
    "merge": f"{_STRATEGY} s= m|message= F|file=",
    "mv": f"{_FORCE} {_DRY_RUN}",
    "prune": f"{_DRY_RUN} expire=",
    "pull": f"{_STRATEGY} s= depth= o|server-option= dry-run",
    "push": _PUSH,
    "read-tree": f"{_DRY_RUN} reset",
    "rebase": REBASE_OPTIONS,
    "reflog": _DRY_RUN,
    "repack": "unpack-unreachable=? cruft-expiration=",
    "reset": f"{_HUNKS} hard mixed merge soft keep q|quiet",
    "restore": f"{_HUNKS} {_SIDES} S|staged W|worktree s|source= q|quiet",
    "revert": f"{_STRATEGY} m|mainline=",
    "rm": f"{_FORCE} {_DRY_RUN} {_PATHSPECS} cached",
    "send-pack": _PUSH,
    "show": _DIFF,
    "stage": _ADD,
    "stash": f"{_HUNKS} m|message= a|all u|include-untracked",
    "submodule": f"{_FORCE} b|branch=",
    "switch": f"{_FORCE} discard-changes c|create= C|force-create= orphan= conflict= d|detach t|track=? q|quiet",
    "tag": f"{_FORCE} {_LISTING} d|delete m|message= F|file= u|local-user= v|verify n=?",
    "update-ref": "m= stdin",
    "worktree": f"{_FORCE} {_DRY_RUN} b= B= reason=",
}


def options_of(call: GitCall) -> Options:
    # What follows `bisect run` belongs to another program.
    return parse_options(call.args, f"{OPTIONS.get(call.subcommand, '')} h|help", in_order=call.subcommand == "bisect")
