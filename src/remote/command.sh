# shellcheck shell=bash disable=SC2154
# Runs one command on the server, in the synced folder. command.rs sets the variables, and reads the records.
__andon_say() { printf '%s%s\0' "$__andon_mark" "$1"; }
__andon_root=$(pwd -P)
if ! { mkdir -p -- "./$__andon_below" && cd -- "./$__andon_below"; }; then exit; fi

# Nothing has run unless andon has answered this.
__andon_say ready
read -r _ || exit

# What the command leaves running may go on printing when ssh has gone.
exec > >(
    cat 2>/dev/null
    exec cat >/dev/null
) 2>/dev/null

set -m
(
    set +m
    # Or git would take a checkout above the folder for the project's.
    export GIT_CEILING_DIRECTORIES=${__andon_root%/*}
    # shellcheck disable=SC2317,SC2329,SC2164
    cd() {
        local flags=()
        while [[ ${1-} == -[-LPe] ]]; do flags+=("$1") && shift; done
        case ${1-} in
            "$__andon_local" | "$__andon_local"/*) builtin cd ${flags[@]+"${flags[@]}"} "$__andon_root${1#"$__andon_local"}" ;;
            *) builtin cd ${flags[@]+"${flags[@]}"} "$@" ;;
        esac
    }
    exec 9>&1
    eval "$__andon_command" 9>&- && {
        set +eux
        __andon_end=$(pwd -P)/
        case $__andon_end in "$__andon_root"/*) __andon_say "in ${__andon_end#"$__andon_root"/}" >&9 ;; esac
    } 2>/dev/null
) </dev/null 2>&1 &
__andon_job=$!
set +m

# andon sends a line now and then. When they stop, it was interrupted or the link is cut.
{
    while read -r -t 60 _; do :; done
    kill -TERM -- "-$__andon_job"
    sleep 2
    kill -KILL -- "-$__andon_job"
} <&0 >/dev/null 2>&1 &
__andon_watcher=$!

wait "$__andon_job"
__andon_status=$?
# After a SIGTERM the watcher has yet to end those that ignored it.
((__andon_status == 143)) || { kill "$__andon_watcher" && wait "$__andon_watcher"; }
__andon_say "exit $__andon_status"
