#[=======================================================================[.rst:
Rocmkit
-------

One list of AMD GPU targets, from the configuration to the run-time check. Copy this file and the
folder ``rocmkit`` beside it into the project. Only ``rocmkit_expect`` needs the ``rocmkit`` program.

.. command:: rocmkit_targets

  .. code-block:: cmake

    rocmkit_targets(<variable>
                    [TARGETS <list>... | LIST <name> | DEFAULT <list>...] [CONFIG <file>]
                    [ALLOW <list>...] [NEEDS <name>...] [ROCM <version>]
                    [HEADER <file> [PREFIX <name>]] [OPTIONAL])

  Sets ``<variable>`` to the filtered list, and prints why each target was dropped.

  The list is ``TARGETS``, or the ``LIST`` of that name in ``CONFIG`` (by default the project's
  ``rocmkit.toml``). With neither, it is the first of these that is set:

  1. the CMake variable ``GPU_TARGETS``, ``AMDGPU_TARGETS``, ``CMAKE_HIP_ARCHITECTURES`` or
     ``PYTORCH_ROCM_ARCH``. Two that differ get a warning. The value that CMake itself detects for
     ``CMAKE_HIP_ARCHITECTURES`` does not count.
  2. the environment variable ``GPU_TARGETS``, ``AMDGPU_TARGETS`` or ``PYTORCH_ROCM_ARCH``. The build
     folder remembers it, until ``cmake -U "ROCMKIT_ENV_*"``.
  3. ``DEFAULT``.
  4. the default list of ``CONFIG``.

  A list in ``CONFIG`` names its own variables, which are looked up in the same way. If it names one
  of the usual three, ``CMAKE_HIP_ARCHITECTURES`` counts for it too.

  ``HEADER`` writes the list's header for C, C++ and HIP; a relative path is in the current binary
  directory. An empty result is an error unless ``OPTIONAL`` is given, and writes no header.

.. command:: rocmkit_compile_for

  .. code-block:: cmake

    rocmkit_compile_for(<cmake target> <list>...)

  Compiles a CMake target's HIP code for the list: through ``HIP_ARCHITECTURES`` where the HIP
  language is enabled, and otherwise through ``--offload-arch`` options on its C++ sources.

.. command:: rocmkit_expect

  .. code-block:: cmake

    rocmkit_expect(<cmake target> <list>... [STRICT])

  Runs ``rocmkit check --expect`` after each link, so that the build fails if the result lacks a
  target. ``STRICT`` also fails it for narrower bundles and extra targets. The objects of an
  ``OBJECT`` library are checked in the static library ``<cmake target>_expect``, a part of ``all``.

  The program is looked for on ``PATH``; ``ROCMKIT_EXECUTABLE`` names another. Without the program,
  the configuration says that the check is skipped.
#]=======================================================================]

include_guard(GLOBAL)
cmake_policy(VERSION 3.21)

find_program(ROCMKIT_EXECUTABLE rocmkit DOC "The rocmkit program, for rocmkit_expect")

include("${CMAKE_CURRENT_LIST_DIR}/rocmkit/words.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/rocmkit/variables.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/rocmkit/config.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/rocmkit/filters.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/rocmkit/header.cmake")

# Sets `out` to a filtered list of targets. The comment at the top gives the arguments.
function(rocmkit_targets out)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "OPTIONAL" "LIST;CONFIG;ROCM;HEADER;PREFIX" "TARGETS;DEFAULT;ALLOW;NEEDS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "rocmkit_targets: unexpected arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  # A keyword followed by an empty variable is an empty list, not a missing option.
  foreach(keyword IN ITEMS TARGETS ALLOW)
    if(keyword IN_LIST ARGN AND NOT DEFINED arg_${keyword})
      set(arg_${keyword} ",")
    endif()
  endforeach()

  set(_rocmkit_call "rocmkit_targets(${out})")
  _rocmkit_request(request)
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rocmkit/tables.cmake")
  _rocmkit_release("${request_rocm}")
  _rocmkit_parse(given "${request_targets}")
  _rocmkit_filter(targets "${given}" "${request_allow}" "${request_needs}")
  if(targets STREQUAL "" AND NOT arg_OPTIONAL)
    if(given STREQUAL "")
      _rocmkit_fail("the list is empty")
    endif()
    _rocmkit_fail("no target is left of ${given}")
  endif()
  message(STATUS "${out}: ${targets}")
  if(DEFINED arg_HEADER AND NOT targets STREQUAL "")
    _rocmkit_header("${arg_HEADER}" "${arg_PREFIX}" "${targets}")
  endif()
  _rocmkit_as_set(result "${targets}")
  set_property(GLOBAL APPEND PROPERTY _ROCMKIT_RESULTS "${result}")
  set(${out} "${targets}" PARENT_SCOPE)
endfunction()

# Sets `<prefix>_targets`, `_allow`, `_needs` and `_rocm` from the arguments of `rocmkit_targets`.
# Each item of `_allow` is one allowlist.
function(_rocmkit_request prefix)
  foreach(key IN ITEMS targets allow needs rocm)
    set(config_${key} "")
  endforeach()
  if(DEFINED arg_TARGETS)
    set(config_targets "${arg_TARGETS}")
  elseif(NOT DEFINED arg_LIST)
    _rocmkit_from_variables(config_targets GPU_TARGETS AMDGPU_TARGETS PYTORCH_ROCM_ARCH)
    if(config_targets STREQUAL "")
      set(config_targets "${arg_DEFAULT}")
    endif()
  endif()
  if(config_targets STREQUAL "" AND NOT DEFINED arg_TARGETS)
    if(NOT DEFINED arg_CONFIG)
      set(arg_CONFIG "${PROJECT_SOURCE_DIR}/rocmkit.toml")
    endif()
    cmake_path(ABSOLUTE_PATH arg_CONFIG)
    if(NOT EXISTS "${arg_CONFIG}")
      message(FATAL_ERROR "No GPU targets were given: set GPU_TARGETS, or write ${arg_CONFIG}")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${arg_CONFIG}")
    _rocmkit_config(config "${arg_CONFIG}" "${arg_LIST}")
    _rocmkit_from_variables(override ${config_env})
    if(NOT override STREQUAL "")
      set(config_targets "${override}")
    endif()
  endif()
  if(DEFINED arg_ALLOW)
    _rocmkit_words(allowed "${arg_ALLOW}")
    list(JOIN allowed "," allowed)
    list(APPEND config_allow "${allowed},")
  endif()
  if(DEFINED arg_ROCM)
    set(config_rocm "${arg_ROCM}")
  endif()
  _rocmkit_words(config_needs "${config_needs};${arg_NEEDS}")
  foreach(key IN ITEMS targets allow needs rocm)
    set(${prefix}_${key} "${config_${key}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Compiles the HIP code of `target` for the list that follows.
function(rocmkit_compile_for target)
  if(NOT ARGN)
    message(FATAL_ERROR "rocmkit_compile_for(${target}): the list is empty")
  endif()
  set_property(TARGET "${target}" PROPERTY HIP_ARCHITECTURES ${ARGN})
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "HIP" IN_LIST languages)
    foreach(gpu IN LISTS ARGN)
      target_compile_options("${target}" PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${gpu}>")
    endforeach()
  endif()
endfunction()

# Fails the build unless `target` holds code for the list that follows.
function(rocmkit_expect target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRICT" "" "")
  if(NOT ROCMKIT_EXECUTABLE)
    message(STATUS "rocmkit_expect(${target}) is skipped: the rocmkit program was not found")
    return()
  endif()
  _rocmkit_words(expected "${arg_UNPARSED_ARGUMENTS}")
  list(JOIN expected "," expected)
  set(check "${ROCMKIT_EXECUTABLE}" check "--expect=${expected}")
  if(arg_STRICT)
    list(APPEND check --strict)
  endif()
  get_target_property(type "${target}" TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    # It has no link step, and its objects are to be judged as one library.
    add_library("${target}_expect" STATIC "$<TARGET_OBJECTS:${target}>")
    string(APPEND target _expect)
  endif()
  add_custom_command(TARGET "${target}" POST_BUILD
    COMMAND ${check} "$<TARGET_FILE:${target}>"
    COMMENT "Checking the GPU code of ${target}"
    VERBATIM)
endfunction()
