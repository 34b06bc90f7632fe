# `cargo xtask capi --prefix DIR --test` builds these against the installed package, and runs them.
cmake_minimum_required(VERSION 3.21)
project(rocmkit_tests C CXX)
enable_testing()

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
# Warnings in the two headers count too.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-g -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

find_package(rocmkit 0.1 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(by_pkg_config REQUIRED IMPORTED_TARGET rocmkit)

# A test program, with the libraries that it links.
function(check name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name} "${MACHINES}")
endfunction()

check(shared api.c rocmkit::rocmkit)
check(static api.c rocmkit::static)
check(pkg_config api.c PkgConfig::by_pkg_config)
check(threads threads.cpp rocmkit::rocmkit Threads::Threads)
check(facts facts.cpp rocmkit::rocmkit)
check(facts_alone facts_alone.c rocmkit::facts)

execute_process(
  COMMAND rustc --edition=2024 --crate-type=staticlib other.rs --out-dir "${CMAKE_BINARY_DIR}"
  WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
check(beside_rust beside_rust.c rocmkit::static "${CMAKE_BINARY_DIR}/libother.a")

add_subdirectory(../../../../examples/xla xla)

# A run of the example, and all that it must print.
function(example machine address expected)
  add_test(NAME xla_${machine} COMMAND interconnect ${address} "${MACHINES}/${machine}")
  set_tests_properties(xla_${machine} PROPERTIES
    PASS_REGULAR_EXPRESSION "^${expected}\n$" FAIL_REGULAR_EXPRESSION Sanitizer)
endfunction()

# The figures are XLA's. It counts the other 7 partitions of a GPU, and the 8 of its neighbour.
example(hives 0000:63:00.0 "PCIe: 31507692307 bytes/s\nxGMI: 3 peers in hive aefd000000000001")
example(partitions 05:00.2 "PCIe: 63015384615 bytes/s\nxGMI: 15 peers in hive d2c9000000000001")
example(desktop 0000:64:00.0 "PCIe: not reported\nxGMI: 0 peers")
example(empty 0000:64:00.0 "error: there is no AMD GPU at 0000:64:00.0")
