# One list from CMake to run time. PyTorch builds its Composable Kernel GEMMs for some of its targets,
# and must know at run time which ones. Here the build writes that list into a header.
#
#   PYTORCH_ROCM_ARCH="gfx942;gfx1100" cmake -S . -B build
#   cmake --build build
#   build/backend gfx942:sramecc+:xnack-
cmake_minimum_required(VERSION 3.21)
project(one_list LANGUAGES CXX HIP)

include(../../cmake/Rocmkit.cmake)

set(wanted gfx90a gfx942 gfx950 gfx1100 gfx1201)
rocmkit_targets(ALL_TARGETS DEFAULT ${wanted} HEADER targets.h)
rocmkit_targets(CK_TARGETS DEFAULT ${wanted} NEEDS ck-gemm HEADER ck_targets.h PREFIX ck OPTIONAL)

add_library(ops SHARED gemm.hip)
rocmkit_compile_for(ops ${ALL_TARGETS})
rocmkit_expect(ops ${ALL_TARGETS})

add_executable(backend backend.cpp)
target_include_directories(backend PRIVATE "${PROJECT_BINARY_DIR}")

if(CK_TARGETS)
  add_library(ck_gemm OBJECT ck_gemm.hip)
  set_property(TARGET ck_gemm PROPERTY POSITION_INDEPENDENT_CODE ON)
  rocmkit_compile_for(ck_gemm ${CK_TARGETS})
  rocmkit_expect(ck_gemm ${CK_TARGETS} STRICT)
  target_link_libraries(ops PRIVATE ck_gemm)
  target_compile_definitions(backend PRIVATE HAVE_CK_GEMM)
endif()
