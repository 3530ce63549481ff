#!/bin/bash
# Runs a command on conda-forge's lavapipe, which `make test` installs if it finds micromamba. The
# validation layers watch it, and end the program at the first fault.
#
#     tests/vulkan/on_lavapipe.sh BUILD COMMAND...
#
# Without that lavapipe, it exits with 77, which tells CTest to skip the test.
set -euo pipefail
prefix=$(realpath "$1")/vulkan
shift
[ -d "$prefix/layers" ] || exit 77
export VK_ICD_FILENAMES=$(echo "$prefix"/share/vulkan/icd.d/lvp_icd*.json)
export VK_LAYER_PATH=$prefix/layers VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
export VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true
export VK_KHRONOS_VALIDATION_DEBUG_ACTION=VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK
exec "$@"
