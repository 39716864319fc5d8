# shellcheck shell=bash disable=SC2154
# Completes a CUDA Toolkit, or stands in for one, with NVIDIA's own Python packages in build/cuda.
# cmake/Cuda.cmake finds them there.

# A file that shows a part is present, as seen from the headers' folder, then its package for CUDA 13 and
# for CUDA 12. Only the tests use nvdisasm.
cuda_parts='
cupti.h             nvidia-cuda-cupti==13.0.85          nvidia-cuda-cupti-cu12==12.4.127
nvrtc.h             nvidia-cuda-nvrtc==13.0.88          nvidia-cuda-nvrtc-cu12==12.4.127
sanitizer.h         nvidia-cuda-sanitizer-api==13.0.85  nvidia-cuda-sanitizer-api-cu12==12.9.79
nvtx3/nvToolsExt.h  nvidia-nvtx==13.0.85                nvidia-nvtx-cu12==12.4.127
../bin/nvdisasm     nvidia-cuda-nvdisasm==13.2.86       nvidia-cuda-nvdisasm==13.2.86'
cuda_compiler='nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-crt==13.0.88
               nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85'

find_nvcc() {
    PATH=${CUDA_HOME:+$CUDA_HOME/bin:}${CUDA_PATH:+$CUDA_PATH/bin:}$PATH:/usr/local/cuda/bin type -P nvcc || true
}

has_nvidia_driver() {
    [[ -e /proc/driver/nvidia/version || -e /usr/lib/wsl/lib/libcuda.so.1 || -e /dev/nvidiactl ]]
}

toolkit_has() {
    local folder
    for folder in include "targets/$(uname -m)-linux/include" extras/CUPTI/include compute-sanitizer/include; do
        [[ ! -e $1/$folder/$2 ]] || return 0
    done
    return 1
}

wanted_cuda_packages() {
    local nvcc toolkit='' release=0 header for_13 for_12
    nvcc=$(find_nvcc)
    [[ -z $nvcc ]] || release=$("$nvcc" --version | awk -F'release |[.,]' '/release/ { print $3 * 100 + $4 }')
    if ((release >= 1204)); then
        toolkit=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
    elif has_nvidia_driver; then
        release=1300
        echo "$cuda_compiler"
    else
        return 0
    fi
    while read -r header for_13 for_12; do
        if [[ -n $header ]] && { [[ -z $toolkit ]] || ! toolkit_has "$toolkit" "$header"; }; then
            ((release >= 1300)) && echo "$for_13" || echo "$for_12"
        fi
    done <<<"$cuda_parts"
}

fetch_cuda() {
    local folder=$root/build/cuda packages
    read -ra packages <<<"$(wanted_cuda_packages | tr '\n' ' ')"
    [[ ${#packages[@]} -gt 0 && $(cat "$folder/pins" 2>/dev/null) != "${packages[*]}" ]] || return 0
    # With no network, one long wait is enough: try again an hour later.
    [[ -z $(find "$folder.failed" -mmin -60 2>/dev/null) ]] || return 0
    say "Fetching ${packages[*]} into build/cuda"
    rm -rf "$folder.part"
    if private_pip install --retries 1 --no-deps --only-binary :all: --target "$folder.part" "${packages[@]}"; then
        echo "${packages[*]}" >"$folder.part/pins"
        rm -rf "$folder" "$folder.failed"
        mv "$folder.part" "$folder"
    else
        touch "$folder.failed"
        say "They could not be fetched, so the build goes on without them. To try again, delete build/cuda.failed."
    fi
}
