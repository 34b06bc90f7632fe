# Two libraries from one target list: `reduce` for all of it, `tile` for the targets with MFMA.
#
#   cmake -S . -B build -DCMAKE_CXX_COMPILER=clang++ [-DGPU_TARGETS="gfx942;gfx1100"]
#   cmake --build build
cmake_minimum_required(VERSION 3.21)
project(rocmkit_example LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../../cmake")
include(Rocmkit)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Werror)
include_directories("${PROJECT_BINARY_DIR}")

rocmkit_targets(ALL_TARGETS LIST default HEADER targets.h)
rocmkit_targets(MFMA_TARGETS LIST mfma HEADER mfma_targets.h PREFIX mfma OPTIONAL)

# These need clang alone. With ROCm, enable the HIP language and drop the two set-up lines.
function(add_hip_library name)
  add_library(${name} SHARED ${name}.hip)
  set_source_files_properties(${name}.hip PROPERTIES LANGUAGE CXX)
  target_compile_options(${name} PRIVATE "SHELL:-x hip" -nogpuinc -nogpulib -O2)
  rocmkit_compile_for(${name} ${ARGN})
  rocmkit_expect(${name} ${ARGN} STRICT)
endfunction()

add_hip_library(reduce ${ALL_TARGETS})
add_executable(covered covered.cpp)
if(MFMA_TARGETS)
  add_hip_library(tile ${MFMA_TARGETS})
  target_compile_definitions(covered PRIVATE HAVE_TILE)
endif()
