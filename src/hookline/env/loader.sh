# shellcheck shell=bash disable=SC1090,SC2154,SC2163,SC2296
# Sourced by the agent's shell (bash 3.2 or later, or zsh) before each command. It applies the directory's environment,
# and does so again after each cd. While nothing has changed it starts no process.
# The file that sources it has set __hookline_python, __hookline_home, __hookline_state and __hookline_config.

__hookline_refresh() {
  local __hookline_at __hookline_cache __hookline_text __hookline_loaded='' __hookline_head='' __hookline_tail=''
  __hookline_undo
  if __hookline_real_directory && __hookline_find_anchor; then
    __hookline_cache=$__hookline_state/env$__hookline_at/.hookline-env
    [[ -O $__hookline_cache ]] && . "$__hookline_cache"
    if [[ -z $__hookline_loaded ]] && __hookline_may_be_initialised; then
      __hookline_undo
      __hookline_text=$("$__hookline_python" -P -E -X utf8 -m hookline.env \
        "$__hookline_home" "$__hookline_state" "$__hookline_config" "$__hookline_at" </dev/null) &&
        eval "$__hookline_text"
    fi
  fi
  [[ -z $__hookline_head$__hookline_tail ]] || PATH=$__hookline_head$PATH$__hookline_tail
}

# The nearest folder with an env file or a .git. layout.py has the same list.
__hookline_find_anchor() {
  while [[ $__hookline_at == /?* ]]; do
    for __hookline_text in .git .env .envrc .python-version .nvmrc .node-version mise.local.toml .mise.local.toml \
      mise.toml .mise.toml mise/config.toml .mise/config.toml .config/mise.toml .config/mise/config.toml \
      .tool-versions .venv/pyvenv.cfg venv/pyvenv.cfg env/pyvenv.cfg .env/pyvenv.cfg; do
      [[ -e $__hookline_at/$__hookline_text ]] && return
    done
    __hookline_at=${__hookline_at%/*}
  done
  return 1
}

# An agent may load this file in every project. To save time, Python starts only if some clone's record could match.
__hookline_may_be_initialised() {
  local folder=$__hookline_at clone record line
  while [[ -n $folder ]]; do
    if [[ -e $folder/.git ]]; then
      clone=$folder
      [[ -L $folder/.git ]] && return
      if [[ -f $folder/.git ]]; then
        IFS= read -r line <"$folder/.git"
        clone=${line#gitdir: } && clone=${clone##*../} && clone=${clone%/worktrees/*} && clone=${clone%.git}
      fi
      # Records are JSON, which escapes other characters. A path that was written relatively is known only by its end.
      clone=${clone%/} && clone=${clone##*[!abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._ -]}
      for record in "$__hookline_state"/clones/*.json; do
        while IFS= read -r line && [[ $line != *'"path":'* ]]; do :; done <"$record" || return
        [[ $line == *"$clone\","* || $line == *"$clone.git\","* ]] && return
      done
    fi
    folder=${folder%/*}
  done
  return 1
}

# TAKEN NAME=VALUE..., where TAKEN is empty if none of them is set. That is usual, and then they go in together.
# unset clears an integer attribute, under which the shell would evaluate the value.
__hookline_add() {
  local __hookline_taken=$1$__hookline_kept __hookline_pair
  shift
  if [[ -z $__hookline_taken ]] && unset -v "${@%%=*}"; then
    export "$@"
    __hookline_new+=("$@")
  else
    for __hookline_pair; do __hookline_set "${__hookline_pair%%=*}" "${__hookline_pair#*=}"; done
  fi
}

# NAME VALUE, or without VALUE to unset.
__hookline_set() {
  local __hookline_was
  eval "__hookline_was=\${$1+x\$$1}"
  [[ $__hookline_kept != *" $1 "* ]] && __hookline_is_plain "$1" "$__hookline_was" || return
  __hookline_saved+=("$1" "$__hookline_was" "${2+x$2}" "$__hookline_text")
  if (($# == 2)); then export "$1=$2"; else unset -v "$1"; fi
}

# For each variable: NAME, its state before, the state that it was given, and "local" if it was not exported before.
# A state is empty for an unset variable, or else "x" and the value.
__hookline_restore() {
  while (($# >= 4)); do
    eval "__hookline_text=\${$1+x\$$1}"
    if [ "$__hookline_text" != "$3" ]; then
      # The command has changed it, so it is the command's from now on.
      __hookline_kept+=" $1 "
    elif [[ -z $2 ]]; then
      unset -v "$1"
    elif [[ -z $4 ]]; then
      export "$1=${2#x}"
    else
      unset -v "$1" && eval "$1=\${2#x}"
    fi
    shift 4
  done
}

# FRONT BACK REMOVED...
__hookline_path() {
  __hookline_path_was=$PATH __hookline_path_added=$1:$2:
  __hookline_remove_entries "${@:3}"
  export PATH=${1:+$1:}$PATH${2:+:$2}
  __hookline_path_now=$PATH
}

__hookline_remove_entries() {
  local entry rest=:$PATH:
  for entry; do
    while [[ $rest == *":$entry:"* ]]; do rest=${rest%%":$entry:"*}:${rest#*":$entry:"}; done
  done
  rest=${rest#:} && PATH=${rest%:}
}

__hookline_undo() {
  local __hookline_pair
  for __hookline_pair in "${__hookline_new[@]}"; do
    __hookline_restore "${__hookline_pair%%=*}" '' "x${__hookline_pair#*=}" ''
  done
  __hookline_restore "${__hookline_saved[@]}"
  if [[ -z $__hookline_path_now ]]; then
    :
  elif [ "$PATH" = "$__hookline_path_now" ]; then
    PATH=$__hookline_path_was
  elif [[ :$PATH: == *":$__hookline_path_now:"* ]]; then
    # What the command has put around our PATH goes around the next one too.
    __hookline_head=${PATH%%"$__hookline_path_now"*} __hookline_tail=${PATH#*"$__hookline_path_now"}
    PATH=$__hookline_path_was
  else
    while [[ -n $__hookline_path_added ]]; do
      __hookline_text=${__hookline_path_added%%:*} __hookline_path_added=${__hookline_path_added#*:}
      [[ :$__hookline_path_was: == *":$__hookline_text:"* ]] || __hookline_remove_entries ${__hookline_text:+"$__hookline_text"}
    done
  fi
  __hookline_new=() __hookline_saved=() __hookline_path_now=''
}

if [[ -n ${ZSH_VERSION-} ]]; then
  __hookline_real_directory() { __hookline_at=${PWD:A}; }
  __hookline_reads() { [[ -f $1 && -r $1 && "$(<"$1")" == "$2" ]]; }
  __hookline_on_path() { whence -p "$1"; }
  __hookline_before() { eval '__hookline_text=${(%):-"%D{%s}"}' && ((__hookline_text < $1)); }
  # Assigning to a number evaluates the text, and assigning to USERNAME changes the user.
  __hookline_is_plain() {
    eval '__hookline_text=${(tP)1}'
    [[ ${__hookline_text:-scalar} == scalar* && $__hookline_text != *readonly* && $1 != USERNAME ]] || return
    if [[ ${__hookline_text:-export} == *export* ]]; then __hookline_text=''; else __hookline_text=local; fi
  }
  __hookline_follow() {
    emulate -L zsh -o no_aliases -o no_xtrace -o no_verbose -o no_all_export -o null_glob
    __hookline_refresh || :
  } >/dev/null 2>&1
  __hookline_after_cd() { [[ $ZSH_EVAL_CONTEXT == *file* ]] || __hookline_follow; } 2>/dev/null
  [[ -n ${__hookline_kept+x} ]] || chpwd_functions+=(__hookline_after_cd)
else
  # `pwd -P` would cost a process.
  __hookline_real_directory() {
    local OLDPWD logical=$PWD
    builtin cd -P . && __hookline_at=$PWD && { [ "$PWD" = "$logical" ] || builtin cd -L "$logical" || return; }
  }
  __hookline_reads() { [[ -f $1 && -r $1 ]] && ! IFS= read -r -d '' __hookline_text <"$1" && [ "$__hookline_text" = "$2$3" ]; }
  __hookline_on_path() { type -P "$1"; }
  # Before version 5, bash needs a process to tell the time. Only a pause or a failure has a time.
  __hookline_before() { ((${EPOCHSECONDS:-$(command -p date +%s)} < $1)); }
  __hookline_is_plain() {
    __hookline_text=''
    if [[ -z $2 ]]; then
      unset -v "$1"
    elif ((BASH_VERSINFO[0] >= 5)); then
      case ${!1@a} in x) ;; '') __hookline_text=local ;; *) return 1 ;; esac
    elif ! compgen -e -X "!$1" "$1"; then
      # Older versions need a subshell to tell an integer from text. Few variables get this far.
      [[ $(declare -p "$1") == 'declare -- '* ]] && __hookline_text=local
    fi
  }
  __hookline_follow() {
    local __hookline_flags=${-//[!aefuvx]/}
    set +aefuvx
    if shopt -q failglob; then
      shopt -u failglob
      __hookline_refresh || :
      shopt -s failglob
    else
      __hookline_refresh || :
    fi
    [[ -z $__hookline_flags ]] || set "-$__hookline_flags"
  } >/dev/null 2>&1
  # The cd of a script that the command has sourced is left alone.
  __hookline_after_cd() {
    local IFS=' '
    [[ " ${FUNCNAME[*]} " == *" source "* ]] || __hookline_follow
  } 2>/dev/null
  # Bash would begin its complaint with this file's name, and so send the reader here.
  __hookline_builtin() {
    builtin "$@" 2>/dev/null && return
    local status=$? complaint
    complaint=$(builtin "$@" 2>&1) || printf '%s\n' "$0: $1:${complaint#*": $1:"}" >&2
    return "$status"
  }
  if [[ -z ${__hookline_kept+x} ]]; then
    for __hookline_name in cd pushd popd; do
      __hookline_text="__hookline_builtin $__hookline_name"
      if declare -F "$__hookline_name" >/dev/null; then
        eval "__hookline_own_$(declare -f "$__hookline_name")"
        __hookline_text=__hookline_own_$__hookline_name
      fi
      eval "function $__hookline_name { $__hookline_text \${1+\"\$@\"} && __hookline_after_cd; }"
      export -fn "$__hookline_name"
    done
  fi
fi

[[ -n ${__hookline_kept+x} ]] || __hookline_kept='' __hookline_new=() __hookline_saved=() __hookline_path_now=''
__hookline_follow
