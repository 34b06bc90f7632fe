# An image's list, held to rocBLAS. llama.cpp's image builds for many GPUs, and calls rocBLAS on each.
# Here the list follows the image's ROCm: a target goes when that release has no rocBLAS for it.
#
#   cmake -S . -B build
#   cmake --build build
cmake_minimum_required(VERSION 3.21)
project(image_list LANGUAGES HIP)

include(../../cmake/Rocmkit.cmake)

if(NOT DEFINED ROCM_VERSION)
  file(STRINGS "${CMAKE_HIP_COMPILER_ROCM_ROOT}/.info/version" ROCM_VERSION)
endif()
rocmkit_targets(IMAGE_TARGETS
  DEFAULT gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1151 gfx120X-all
  NEEDS rocblas ROCM "${ROCM_VERSION}")

add_library(backend SHARED scale.hip)
rocmkit_compile_for(backend ${IMAGE_TARGETS})
rocmkit_expect(backend ${IMAGE_TARGETS} STRICT)
