# cmake -S . -B build -DCMAKE_PREFIX_PATH=DIR, where `cargo xtask capi --prefix DIR` has run.
cmake_minimum_required(VERSION 3.21)
project(interconnect CXX)

find_package(rocmkit CONFIG REQUIRED)
add_executable(interconnect interconnect.cpp)
target_link_libraries(interconnect PRIVATE rocmkit::static)
