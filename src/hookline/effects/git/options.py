"""The one table of git's options, in the notation of `shell.parse_options`.

An entry lists each option that takes a value, so that the value is not read as an operand, and each flag that is
asked about, so that its short form and its abbreviations are understood.
"""

from hookline.shell import GitCall, Options, names, parse_options
from hookline.shell.gitcall import REBASE_OPTIONS

_FORCE = "f|force"
_DRY_RUN = "n|dry-run"
_PATHSPECS = "pathspec-from-file="
_HUNKS = f"p|patch U|unified= inter-hunk-context= {_PATHSPECS}"
_SIDES = "2|ours 3|theirs conflict="
_LISTING = "l|list contains= no-contains= merged= no-merged= points-at= sort= format="
_STRATEGY = "strategy= X|strategy-option= S|gpg-sign=? verify"
_DIFF = "p|patch output= S= G="
_REMOTE_PROGRAM = "exec|upload-pack="
_ADD = f"{_DRY_RUN} {_HUNKS} A|all u|update i|interactive e|edit chmod="
_PUSH = (
    f"{_FORCE} {_DRY_RUN} force-with-lease=? force-if-includes mirror d|delete prune all branches tags follow-tags "
    "repo= o|push-option= receive-pack= exec= recurse-submodules= signed=? verify"
)

OPTIONS = {
    "add": _ADD,
    "am": "verify C= p= directory= exclude= include= S|gpg-sign=?",
    "apply": "R|reverse check stat numstat summary apply cached p= C= directory= exclude= include=",
    "archive": f"o|output= format= prefix= remote= add-file= {_REMOTE_PROGRAM}",
    "blame": _DIFF,
    "branch": (
        f"{_FORCE} {_LISTING} d|delete r|remotes m|move c|copy u|set-upstream-to= unset-upstream edit-description "
        "t|track=?"
    ),
    "bundle": "",
    "cat-file": "textconv filters",
    "checkout": f"{_FORCE} {_HUNKS} {_SIDES} b|create= B|force-create= orphan= d|detach t|track=? q|quiet",
    "checkout-index": f"{_FORCE} prefix=",
    "cherry-pick": f"{_STRATEGY} m|mainline=",
    "clean": f"{_FORCE} {_DRY_RUN} e|exclude= i|interactive",
    "clone": "b|branch= o|origin= c|config= u|upload-pack= j|jobs= depth= filter= reference= template=",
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
    "diff-files": _DIFF,
    "diff-index": _DIFF,
    "diff-tree": _DIFF,
    "fetch": f"{_FORCE} p|prune dry-run depth= deepen= shallow-since= j|jobs= o|server-option= upload-pack= refmap=",
    "filter-branch": "d=",
    "filter-repo": "replace-text= path= analyze dry-run",
    "format-patch": "o|output-directory= output= stdout",
    "gc": "prune=?",
    "grep": (
        "e|regexp= f|file= A|after-context= B|before-context= C|context= m|max-count= i|ignore-case v|invert-match "
        "l|name-only|files-with-matches L|files-without-match c|count q|quiet o|only-matching F|fixed-strings "
        "w|word-regexp E|P|perl-regexp|extended-regexp color=? max-depth= threads= index exclude-standard a|text "
        "textconv O|open-files-in-pager=?"
    ),
    "help": "w|web",
    "init": "b|initial-branch= template= separate-git-dir= object-format= ref-format= shared=?",
    "lfs": "I|include= X|exclude=",
    "log": _DIFF,
    "ls-files": "o|others m|modified c|cached i|ignored x|exclude= exclude-standard directory",
    "ls-remote": _REMOTE_PROGRAM,
    "merge": f"{_STRATEGY} s= m|message= F|file= squash commit",
    "merge-file": "L= p|stdout marker-size= diff-algorithm= object-id",
    "mv": f"{_FORCE} {_DRY_RUN}",
    "prune": f"{_DRY_RUN} expire=",
    "pull": f"{_STRATEGY} s= p|prune depth= o|server-option= dry-run",
    "push": _PUSH,
    "range-diff": _DIFF,
    "read-tree": f"{_DRY_RUN} reset",
    "rebase": REBASE_OPTIONS,
    "reflog": f"{_DRY_RUN} output=",
    "repack": "unpack-unreachable=? cruft-expiration=",
    "reset": f"{_HUNKS} hard mixed merge soft keep q|quiet",
    "restore": f"{_HUNKS} {_SIDES} S|staged W|worktree s|source= q|quiet",
    "rev-list": _DIFF,
    "revert": f"{_STRATEGY} m|mainline=",
    "rm": f"{_FORCE} {_DRY_RUN} {_PATHSPECS} cached",
    "send-pack": _PUSH,
    "shortlog": _DIFF,
    "show": _DIFF,
    "stage": _ADD,
    "stash": f"{_HUNKS} m|message= a|all u|include-untracked output=",
    "submodule": f"{_FORCE} b|branch=",
    "switch": f"{_FORCE} discard-changes c|create= C|force-create= orphan= conflict= d|detach t|track=? q|quiet",
    "tag": f"{_FORCE} {_LISTING} d|delete m|message= F|file= u|local-user= v|verify n=?",
    "update-ref": "m= stdin",
    "whatchanged": _DIFF,
    "worktree": f"{_FORCE} {_DRY_RUN} b= B= reason=",
}
PLAIN_LISTINGS = {
    "ls-files": names("z others modified cached ignored exclude-standard directory"),
    "diff": names("z name-only cached staged"),
}
"""With only these options, a listing prints bare file names, and is safe for hookline to run."""
RUN_PROGRAMS = ("ext-diff", "textconv", "filters", "open-files-in-pager", "upload-pack", "receive-pack", "exec", "web")
"""The options with which even a query starts another program."""


def options_of(call: GitCall) -> Options:
    # What follows `bisect run` belongs to another program.
    return parse_options(call.args, f"{OPTIONS.get(call.subcommand, '')} h|help", in_order=call.subcommand == "bisect")
