# require WHAT REMEDY COMMAND...: stops the script, and says why, unless the command succeeds.
require() {
    "${@:3}" >/dev/null 2>&1 && return
    echo "$0: $1 is missing. To get it: $2" >&2
    exit 1
}
