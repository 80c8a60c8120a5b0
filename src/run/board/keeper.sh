# shellcheck shell=sh disable=SC2317
# Makes a directory on the board, and owns it for as long as this shell's standard input stays open.
# However the connection ends, the shell then exits: it stops the programs and removes the directory.

stop_job() {
    # A job that is just starting finds its script gone; see launch.sh.
    rm -f "$directory/jobs/$1.sh"
    read -r pid <"$directory/jobs/$1.pid" || return
    for signal in TERM 0 0 0 0 0 0 0 0 0 0 KILL; do
        kill -s "$signal" -- "-$pid" || kill -s "$signal" "$pid" || break
        sleep 0.1
    done
} 2>/dev/null

report() {
    [ ! -s "$directory/jobs/$1.status" ] || echo "ctk-board status $(cat "$directory/jobs/$1.status")"
    [ ! -e "$directory/jobs/$1.entered" ] || echo 'ctk-board view yes'
}

clean_up() {
    trap '' HUP INT PIPE TERM
    rm -f "$directory"/jobs/*.sh
    for job in "$directory"/jobs/*.pid; do
        stop_job "$(basename "$job" .pid)"
    done
    [ -z "$incoming" ] || rm -rf "$incoming"
    rm -rf "$directory" || { chmod -R u+rwx "$directory" && rm -rf "$directory"; }
} 2>/dev/null

# Files are kept in CACHE between runs, if programs can be run from there.
use_cache() {
    cache=$1
    (umask 077 && mkdir -p "$cache") && chmod 700 "$cache" &&
        incoming=$(mktemp -d "$cache/incoming.XXXXXXXX") || return
    echo '#!/bin/sh' >"$incoming/probe" && chmod +x "$incoming/probe" && "$incoming/probe" && return
    rm -rf "$incoming"
    return 1
} 2>/dev/null

# A run keeps its directory locked. One that is not was left by a kill or a power cut.
remove_abandoned() {
    for old in "${TMPDIR:-/tmp}"/ctk-sysroot.????????; do
        [ -L "$old" ] || [ ! -e "$old/locked" ] || flock -n "$old" rm -rf "$old"
    done
} 2>/dev/null

remove_abandoned
incoming=''
if directory=$(mktemp -d "${TMPDIR:-/tmp}/ctk-sysroot.XXXXXXXX" 2>&1); then
    trap clean_up EXIT
    trap exit HUP INT PIPE TERM
    exec 9<"$directory"
    flock 9 2>/dev/null && : >"$directory/locked"
    use_cache "${XDG_CACHE_HOME:-$HOME/.cache}/ctk-sysroot-board" ||
        { cache=$directory/cache incoming=$directory/cache/incoming && mkdir -p "$incoming"; }
    printf '%s\n' "$cache" >"$directory/cache-path"
    printf 'ctk-board %s\n' "directory $directory" "cache $cache" "incoming $incoming" \
        "home ${HOME:-/}" "clock $(date +%s.%N)"
else
    echo "ctk-board refusal $directory"
fi
