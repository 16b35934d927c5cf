# shellcheck shell=bash disable=SC1090,SC2154
# The agent's shells read this first: bash as BASH_ENV, and zsh as the .zshenv of ZDOTDIR.
# Both variables go back to what the user had, so their own files are read, and the command's scripts never read this.
__hookline_bash_env=${BASH_ENV-} __hookline_zdotdir=${ZDOTDIR-}
case $__hookline_bash_env in */hookline/env-*.sh)
  if [ -n "${HOOKLINE_BASH_ENV-}" ]; then BASH_ENV=$HOOKLINE_BASH_ENV; else unset BASH_ENV; fi ;;
esac
case $__hookline_zdotdir in */hookline/zsh*)
  if [ -n "${HOOKLINE_ZDOTDIR-}" ]; then ZDOTDIR=$HOOKLINE_ZDOTDIR; else unset ZDOTDIR; fi ;;
esac

if [ -n "${ZSH_VERSION-}" ]; then
  __hookline_text=${ZDOTDIR:-${HOME-}}/.zshenv
else
  # Bash expands the variable's value before it opens the file.
  eval "__hookline_text=\"${BASH_ENV-}\""
  case $__hookline_text in \~/*) __hookline_text=${HOME-}${__hookline_text#?} ;; esac
fi
if [ -r "$__hookline_text" ]; then . "$__hookline_text"; fi

case ${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}} in
  __CODEX_SNAPSHOT*)
    # This shell only restores the login's variables, and then gives way to the one that runs the command.
    export BASH_ENV="$__hookline_bash_env" ZDOTDIR="$__hookline_zdotdir"
    ;;
  '') ;;
  *)
    unset HOOKLINE_ADDED HOOKLINE_BASH_ENV HOOKLINE_ZDOTDIR
    if [ ! -r "$__hookline_loader" ]; then
      :
    elif [ -n "${ZSH_VERSION-}" ] && [[ -o login ]]; then
      # The profile is yet to be read, and it reorders PATH. So wait for the command itself.
      trap '[[ $ZSH_EVAL_CONTEXT != cmdarg* ]] || { trap - DEBUG; . "$__hookline_loader"; }' DEBUG
    else
      . "$__hookline_loader"
    fi
    ;;
esac
