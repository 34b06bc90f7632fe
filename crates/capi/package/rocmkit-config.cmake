# find_package(rocmkit CONFIG) gives three targets:
#
#   rocmkit::rocmkit  the shared library, and rocmkit.h
#   rocmkit::static   the static library, and rocmkit.h
#   rocmkit::facts    rocmkit_facts.h, which needs no library

if(TARGET rocmkit::rocmkit)
  return()
endif()

get_filename_component(_rocmkit_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(rocmkit::rocmkit SHARED IMPORTED)
set_target_properties(rocmkit::rocmkit PROPERTIES
  IMPORTED_LOCATION "${_rocmkit_prefix}/lib/librocmkit.so.0"
  IMPORTED_SONAME librocmkit.so.0)

add_library(rocmkit::static STATIC IMPORTED)
set_target_properties(rocmkit::static PROPERTIES
  IMPORTED_LOCATION "${_rocmkit_prefix}/lib/librocmkit.a"
  INTERFACE_LINK_LIBRARIES "pthread;dl;m;rt;util")

add_library(rocmkit::facts INTERFACE IMPORTED)

set_target_properties(rocmkit::rocmkit rocmkit::static rocmkit::facts PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${_rocmkit_prefix}/include")

unset(_rocmkit_prefix)
