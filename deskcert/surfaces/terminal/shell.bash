# The agent's shell. It runs only what DeskCert answers, never what was typed.
# Given `-c LINE`, as it is when a program starts $SHELL, it runs that line under the same rules.
# DeskCert puts __gate, __home and __workspace before this.

# Leaves a question in a file, rings, and waits for the script that answers it.
__ask() {
  local __id=$BASHPID-${EPOCHREALTIME//[^0-9]/}
  { pwd -P 2>/dev/null; printf '\0'; printf '%s\0' "$@"; } >"$__gate/questions/$__id"
  printf '%s\n' "$__id" >"$__gate/questions/bell"
  until [[ -e $__gate/answers/$__id ]]; do
    read -rt 0.002 __answer <>"$__gate/questions/silence"
  done
  IFS= read -rd '' __answer <"$__gate/answers/$__id"
}

__interrupted() { [[ -n $__stop ]]; }
__status() { return "$1"; }
__say() { printf '%s\n' "$1" >/dev/tty; return "$2"; }
# Nothing could resume a suspended program.
__launch() (trap '' TSTP; HOME=$__home; exec -a "$@")
__target() { __ask target "$@"; eval "$__answer"; }

__run() {
  __interrupted && return 130
  (($#)) || return 0
  __ask run "$@"
  eval "$__answer"
}

# Readline has keys that run commands, so it works in a subshell that can run none.
__edit() {
  if [[ -n $__pending ]]; then bind 'TAB: self-insert'; fi
  PATH=/dev/null
  readonly PATH
  unset -f __ask __run __launch __target __say
  enable -n $__other_builtins
  set -r
  IFS= read -erp "$1" __line && printf '%s' "$__line"
}

__converse() {
  set -o emacs
  bind '"\C-o": accept-line'
  bind '"\C-x\C-e": accept-line'
  for __line in shell-expand-line vi-editing-mode re-read-init-file execute-named-command; do
    bind -u "$__line" 2>/dev/null
  done
  bind 'set enable-bracketed-paste off'
  __other_builtins=$(shopt -s extglob; compgen -b -X '@(read|printf|set)')
  trap '__stop=1' INT
  while :; do
    __stop=
    __prompt="${PWD/#"$__workspace"/\~}\$ "
    if [[ -n $__pending ]]; then __prompt='> '; fi
    __ask prompt
    __line=$(IFS=$'\n'; __edit "$__prompt")
    case $? in
      0) ;;
      1) [[ -n $__pending ]] || exit 0; __pending=; echo; continue ;;
      130 | 131) __pending=; echo; continue ;;
      *) exit 1 ;;
    esac
    if [[ -z $__pending && ($__line == *!* || $__line == ^*) ]]; then
      __recalled=$(history -p -- "$__line") || continue
      [[ $__recalled == "$__line" ]] || printf '%s\n' "$__recalled"
      __line=$__recalled
    fi
    __line=$__pending$__line
    __pending=
    __ask line "$__line"
    if [[ -z $__answer ]]; then __pending=$__line$'\n'; continue; fi
    if [[ -n $__line ]]; then history -s -- "$__line"; fi
    __execute
  done
}

__execute() {
  __status "${__last:-0}"
  eval "$__answer"
  __last=$?
}

set +H +m
unset HISTFILE __stop __pending __last
HOME=$__workspace
if [[ $1 == -*c ]]; then
  __ask escape "$2"
  __execute
  exit "$__last"
fi
__converse
