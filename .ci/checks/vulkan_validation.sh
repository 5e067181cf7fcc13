#!/usr/bin/env bash
# Everything that uses Vulkan passes under Khronos's validation layers, with their checks of synchronisation.
set -euo pipefail
tests=$(dirname "$1")/tests

export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LOADER_DEBUG=layer
export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT

validate() {
    local status=0
    "$@" >log 2>&1 || status=$?
    if ((status)) || ! grep -q 'Insert instance layer.*KHRONOS_validation' log || grep -qE 'Validation (Error|Warning)' log; then
        cat log
        echo "$* failed, or ran without the layers"
        exit 1
    fi
}

validate "$tests/test_backend_gpu"
validate "$tests/test_passes_image"
validate "$tests/test_passes_channels"
validate "$1" render -e 'length(p) - 1.' --device gpu --size 64x48 -o ball.png
scenes=$(dirname "$0")/../../tests/passes/scenes
for scene in "$scenes"/*.json; do
    validate "$1" render "$scene" --media "$scenes/media" --size 100x60 --frames 3 -o "${scene##*/}-%d.png"
done
