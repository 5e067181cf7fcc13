#!/usr/bin/env bash
# The benchmarks still run, each once. Their figures are not judged.
# bench/fidget.py, which builds a peer from the network, and bench/view.py, which drags for a minute, are only loaded.
set -euxo pipefail
root=$(realpath "$(dirname "$0")/../..")
ZEROSET_BUILD=$(dirname "$1")
export ZEROSET_BUILD ZEROSET_RUNS=1
prism=$root/examples/prism.glsl scenes=$root/tests/passes/scenes

for name in bake check export meshing plot sources; do
    "$root/bench/$name.py"
done
"$root/bench/commands.py" "$prism"
printf 'x var-x\ny var-y\na square x\nb min a y\n' >model.vm
"$root/bench/compiled.py" model.vm
PYTHONPATH=$root/bench python3 -c 'import fidget, view'

cmake --build "$ZEROSET_BUILD" --target bench_gpu bench_to_vm
"$ZEROSET_BUILD/bench_to_vm" "$prism" | "$1" eval - --at 0,0,0
"$ZEROSET_BUILD/bench_gpu" field "$prism" 1000
"$ZEROSET_BUILD/bench_gpu" shader "$scenes/media" "$scenes/cube.json"
