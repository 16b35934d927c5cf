#!@BASH@ -p
# hookline's launcher: hands the agent's event to the resident, or else to a fresh Python. `hookline init` writes it.
# shellcheck shell=bash disable=SC1008,SC2128,SC2229
[[ ${HOOKLINE_OFF-} == 1 ]] && exit 0
set +o posix
trap '' PIPE
exec 4>&2 2>/dev/null
hl_state=@STATE@ hl_connected=''

# Connect first: the resident wakes up while bash reads the rest of this file.
[[ ${HOOKLINE_RESIDENT-} != 0 && -z ${HOOKLINE_TRY-} ]] && read -r hl_port hl_secret hl_proof _ <"$hl_state/resident" &&
  exec 3<>"/dev/tcp/127.0.0.1/$hl_port" && echo "$hl_secret" >&3 && hl_connected=1

# The arguments are the agent, the event and the hook's own LC_ALL. The caller sets C, as loading a locale is slow.
hl_python=@PYTHON@ hl_config=@CONFIG@ hl_package=@PACKAGE@ hl_locale=${3-}
hl_head=("agent=$1" "event=${2-}" "uid=$$.$PPID.$RANDOM.$RANDOM.$RANDOM" @VARIABLES@ '')
hl_exec() { if [[ $hl_locale ]]; then LC_ALL=$hl_locale; else unset LC_ALL; fi; exec "$@" 3>&- 4>&- 5<&-; }
hl_listen() {
  while IFS= read -r -t "$1" -n 16384 hl_line; do
    if ((${#hl_line} == 16384)); then # Bash reads one byte at a time. Only the last line can be long, so head may read on.
      hl_line+=$(command -p head -n 1; echo .)
      [[ ${hl_line: -2} == $'\n.' ]] || return
      hl_line=${hl_line:0:${#hl_line}-2}
    fi
    case $hl_line in
      0*) printf '%s' "${hl_line:1}"; exit 0 ;;
      [12]*) printf '%s\n' "${hl_line:1}" >&4; exit "${hl_line:0:1}" ;;
      +*) printf '%s\n' "${hl_line:1}" ;;
      environ) (hl_exec /usr/bin/env -0) >&3; printf '\0' >&3 ;;
      jobs) (hl_exec "$hl_python" -I -S -X utf8 "$hl_package/resident/job_runner.py") >&3 || return ;;
    esac
  done
}

# Old bash reads a socket one byte at a time, so past the first few kilobytes dd is quicker. It stops at a megabyte.
if ((BASH_VERSINFO > 4)); then hl_count=-N hl_most=65536; else hl_count=-n hl_most=4096; fi
hl_huge='' hl_next=''
if IFS= read -r -d '' "$hl_count" "$hl_most" hl_payload; then
  hl_payload+=$(command -p dd bs=4096 count=256)
  IFS= read -r -d '' -n 1 hl_next && hl_huge=1
elif [[ ${hl_payload: -1} == $'\n' ]]; then
  hl_payload=${hl_payload%?} # With no newline, bash sends it in one write.
fi

# The resident must prove itself before it sees a payload. A huge one goes to a fresh Python, to save memory.
[[ $hl_connected && -z $hl_huge ]] && read -r -t 1 "$hl_count" 32 hl_line <&3 &&
  [[ $hl_line == "$hl_proof" ]] && printf '%s\0' "${hl_head[@]}" "$hl_payload" >&3 && hl_listen 5 <&3

exec 3>&- 5<&0
hl_listen 3600 < <(hl_exec "$hl_python" -P -E -X utf8 -m hookline.resident.fresh "$hl_state" "$hl_config" \
  < <(exec 4>&-; printf '%s\0' "${hl_head[@]}"; printf %s "$hl_payload$hl_next"; [[ $hl_huge ]] && command -p cat <&5))

# Python gave no answer. These were prepared in each agent's own format.
case "$1 ${2-}" in
# @FALLBACKS@
esac
exit 0
