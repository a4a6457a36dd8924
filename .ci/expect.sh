# shellcheck shell=bash
# Sourced by the checks of built programs.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Runs a command that must exit with the given status and print the given text.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$@" >"$scratch/output" 2>&1 || status=$?
  if [[ $status -ne $wanted ]] || ! grep -qF -- "$text" "$scratch/output"; then
    cat "$scratch/output"
    echo "FAILED: '$*' should exit with $wanted (got $status) and print '$text'"
    exit 1
  fi
  echo "ok: $*"
}
