#!/usr/bin/env bash
# For each command and format: a full disk, a closed pipe and Ctrl-C leave the earlier file and nothing else.
set -euo pipefail
zeroset=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
mkdir out

# expect STATUS TEXT FILE COMMAND...: runs the command with `-o FILE`.
expect() {
    local wanted=$1 text=$2 file=out/$3 status=0 messages
    shift 3
    echo old >"$file"
    messages=$("$@" -o "$file" 2>&1 >/dev/null) || status=$?
    if ((status != wanted)) || [[ $messages != *"$text"* || $(<"$file") != old || $(ls -A out) != "${file#out/}" ]]; then
        echo "$* -o $file: status $status, with $(ls -A out): $messages"
        exit 1
    fi
    rm "$file"
}

# Runs a command whose output is a link to a pipe that nobody reads.
into_closed_pipe() {
    local file=$1 signal=$2
    shift 2
    ln -sf /dev/fd/4 "$file"
    # shellcheck disable=SC2094
    env "--$signal-signal=PIPE" "$@" -o "$file" 3<>pipe 4>pipe 3<&- 2>messages >/dev/null
}
mkfifo pipe

# loses_nothing EXTENSIONS ARGUMENT...: the last extension also goes into the pipe.
loses_nothing() {
    local extension status=0 words=("${@:2}" --device cpu)
    for extension in $1; do
        expect 2 'cannot write' "a.$extension" prlimit --fsize=8 "$zeroset" "${words[@]}"
    done
    into_closed_pipe "link.$extension" default "$zeroset" "${words[@]}" || status=$?
    into_closed_pipe "link.$extension" ignore "$zeroset" "${words[@]}" || status+=" $?"
    if [[ $status != '141 2' ]] || ! grep -q 'Broken pipe' messages; then
        echo "${words[*]} into a closed pipe: status $status: $(<messages)"
        exit 1
    fi
}

ball=(-e 'length(p) - 1.' --bounds '-2,-2,-2,2,2,2')
disc=(-e 'length(p.xy) - 1.')
loses_nothing 'png npy' render "${ball[@]}" --size 16x16 --mode normals
loses_nothing png plot "${disc[@]}" --size 160x160
loses_nothing png check "${disc[@]}" --effort .02
loses_nothing '3mf obj ply glb stl' mesh "${ball[@]}" --tolerance .2
loses_nothing 'svg dxf' mesh "${disc[@]}" --tolerance .2
loses_nothing 'npy csv' eval "${ball[@]}" --at 1,2,3 --gradient
loses_nothing 'npy vti ktx2' bake "${ball[@]}" --size 4
loses_nothing 'npy ply' bake "${ball[@]}" --uniform 9
loses_nothing 'c h glsl' export "${ball[@]}"
expect 2 'cannot write' a.h prlimit --fsize=8 "$zeroset" shapes
expect 2 'write' a.mp4 prlimit --fsize=8 "$zeroset" render "${ball[@]}" --size 16x16 --mode mask --frames 2

# Each of these would take minutes.
echo 'float map(vec3 p) {
    float d = length(p) - 1.;
    for (float i = 0.; i < 20000. + p.x; i++) d += 1e-6 * sin(i * p.y);
    return d;
}' >slow.glsl
interrupted() {
    timeout --foreground --preserve-status --signal INT --kill-after 60 .3 env --default-signal=INT \
        "$zeroset" "$@" --device cpu --threads 2
}
expect 130 '' a.png interrupted render slow.glsl --size 4000x4000
expect 130 '' a.gif interrupted render slow.glsl --size 400x400 --frames 1000
expect 130 '' a.png interrupted plot slow.glsl --size 4000x4000
expect 130 '' a.png interrupted check slow.glsl --effort 16
expect 130 '' a.stl interrupted mesh slow.glsl --tolerance .0001
expect 130 '' a.npy interrupted bake slow.glsl --size 512 --bounds -2,-2,-2,2,2,2
expect 130 '' a.csv interrupted eval slow.glsl --points - < <(yes 1,2,3)

# Nothing can cancel the work on one point, and this would take hours.
loop='for (float i = 0.; i < 2000. + p.x; i++)'
echo "float map(vec3 p) { float d = 0.; $loop $loop $loop $loop d = sin(d + p.y); return d; }" >stuck.glsl
expect 130 '' a.csv interrupted eval stuck.glsl --at 1,2,3
