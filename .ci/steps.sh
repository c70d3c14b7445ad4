# Runs the steps of .ci/run, and prints their times when it exits. A step that fails does not end the run by itself.

records=$(mktemp -d)
# Vitest notes here each test that failed, or that needed a second try.
export FAILURE_LOG="$records/failures"
names=()
# The process id of each background step that has not been waited for, by the step's number.
background=()

# Runs a command as step number $1, and records when it began, its times and its exit status.
run_timed() {
  local record="$records/$1" TIMEFORMAT='%0R %0U %0S' began=$SECONDS status
  shift
  # Bash would ignore `set -e` inside a step whose status was taken with `||`.
  set +e
  { time (set -e && "$@" 2>&3 3>&-); } 3>&2 2>"$record.time"
  status=$?
  set -e
  echo "$status $began $(tail -n 1 "$record.time")" >"$record"
}

has_passed() { [[ -f $records/$1 && $(<"$records/$1") == '0 '* ]]; }

# step NAME COMMAND...
step() {
  names+=("$1")
  printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
  run_timed $((${#names[@]} - 1)) "${@:2}"
}

# in_background NAME COMMAND...: `wait_for_background` prints its output.
in_background() {
  local number=${#names[@]}
  names+=("$1")
  # Job control gives the step a process group, so that all of it can be ended.
  set -m
  run_timed "$number" "${@:2}" >"$records/$number.log" 2>&1 </dev/null &
  background[number]=$!
  set +m
}

wait_for_background() {
  local number
  for number in "${!background[@]}"; do
    wait "${background[number]}" || true
    unset 'background[number]'
    printf '\n== %s (in the background)\n' "${names[number]}"
    cat "$records/$number.log"
  done
}

stop_if_failed() {
  local number
  for number in "${!names[@]}"; do has_passed "$number" || exit 1; done
}

print_times() {
  local row='%-42s %7s %7s %7s  %s\n' number status began wall user system
  printf "\n$row" 'Step, in seconds' start wall CPU ''
  for number in "${!names[@]}"; do
    if [[ -f $records/$number ]]; then
      read -r status began wall user system <"$records/$number"
      printf "$row" "${names[number]}" "$began" "$wall" $((user + system)) "$( ((status)) && echo FAILED || echo ok)"
    else
      printf "$row" "${names[number]}" - - - 'did not finish'
    fi
  done
  printf "$row" 'The whole run' 0 "$SECONDS" '' ''
}

finish() {
  local pid
  for pid in "${background[@]}"; do kill -- "-$pid" 2>/dev/null || true; done
  wait_for_background
  print_times
  if [[ -f $FAILURE_LOG ]]; then printf '\n%s\n' "$(head -n 60 "$FAILURE_LOG")"; fi
  rm -rf "$records"
}
trap finish EXIT
