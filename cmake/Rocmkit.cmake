#[=======================================================================[.rst:
Rocmkit
-------

One list of AMD GPU targets, filtered and checked by the ``rocmkit`` program. The program is
looked for on ``PATH``; ``ROCMKIT_EXECUTABLE`` names another.

.. command:: rocmkit_targets

  .. code-block:: cmake

    rocmkit_targets(<variable>
                    [TARGETS <list>... | LIST <name> | DEFAULT <list>...] [CONFIG <file>]
                    [ALLOW <list>...] [NEEDS <name>...] [ROCM <version>]
                    [HEADER <file> [PREFIX <name>]] [OPTIONAL])

  Sets ``<variable>`` to the filtered list, and prints why each target was dropped.

  The list is ``TARGETS``, or the ``LIST`` of that name in ``CONFIG`` (by default the project's
  ``rocmkit.toml``). With neither, it is the first of ``GPU_TARGETS``, ``AMDGPU_TARGETS`` and
  ``PYTORCH_ROCM_ARCH`` that is set in CMake or, failing that, in the environment; then ``DEFAULT``;
  then the default list of ``CONFIG``. Those three CMake variables also stand in for the environment
  variables that a list in ``CONFIG`` names.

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
  target. ``STRICT`` also fails it for narrower bundles and extra targets.
#]=======================================================================]

include_guard(GLOBAL)
cmake_policy(VERSION 3.21)

find_program(ROCMKIT_EXECUTABLE rocmkit DOC "The rocmkit program" REQUIRED)

set(_ROCMKIT_VARIABLES GPU_TARGETS AMDGPU_TARGETS PYTORCH_ROCM_ARCH
    CACHE INTERNAL "Where builds usually take their list")

# Sets `out` to the list in the usual variables, or to nothing.
function(_rocmkit_usual_list out)
  set(from_environment "")
  foreach(name IN LISTS _ROCMKIT_VARIABLES)
    if(NOT "${${name}}" STREQUAL "")
      set(${out} "${${name}}" PARENT_SCOPE)
      return()
    elseif(from_environment STREQUAL "")
      set(from_environment "$ENV{${name}}")
    endif()
  endforeach()
  set(${out} "${from_environment}" PARENT_SCOPE)
endfunction()

# Sets `out` to a list's words as one argument that CMake will neither split nor join to the next.
function(_rocmkit_argument out words)
  string(REGEX REPLACE "[][;\\]" "," words "${words}")
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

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

  if(NOT DEFINED arg_TARGETS AND NOT DEFINED arg_LIST)
    _rocmkit_usual_list(usual)
    if(NOT usual STREQUAL "")
      set(arg_TARGETS "${usual}")
    elseif(DEFINED arg_DEFAULT)
      set(arg_TARGETS "${arg_DEFAULT}")
    endif()
  endif()

  set(command "${CMAKE_COMMAND}" -E env)
  foreach(name IN LISTS _ROCMKIT_VARIABLES)
    if(NOT "${${name}}" STREQUAL "")
      _rocmkit_argument(value "${${name}}")
      list(APPEND command "${name}=${value}")
    endif()
  endforeach()
  list(APPEND command "${ROCMKIT_EXECUTABLE}" targets --color=never)
  foreach(keyword IN ITEMS ALLOW NEEDS ROCM)
    if(DEFINED arg_${keyword})
      string(TOLOWER "${keyword}" option)
      _rocmkit_argument(value "${arg_${keyword}}")
      list(APPEND command "--${option}=${value}")
    endif()
  endforeach()
  if(DEFINED arg_TARGETS)
    _rocmkit_argument(value "${arg_TARGETS}")
    list(APPEND command -- "${value}")
  else()
    if(NOT DEFINED arg_CONFIG)
      set(arg_CONFIG "${PROJECT_SOURCE_DIR}/rocmkit.toml")
    endif()
    cmake_path(ABSOLUTE_PATH arg_CONFIG)
    if(NOT EXISTS "${arg_CONFIG}")
      message(FATAL_ERROR "No GPU targets were given: set GPU_TARGETS, or write ${arg_CONFIG}")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${arg_CONFIG}")
    list(APPEND command "--config=${arg_CONFIG}")
    if(DEFINED arg_LIST)
      list(APPEND command "@${arg_LIST}")
    endif()
  endif()

  execute_process(COMMAND ${command}
    RESULT_VARIABLE status OUTPUT_VARIABLE targets ERROR_VARIABLE remarks
    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\n" "\n   " remarks "${remarks}")
  if(status EQUAL 1 AND arg_OPTIONAL AND remarks MATCHES "error: (no target is left|the list is empty)")
    string(REPLACE "error: " "" remarks "${remarks}")
  elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "rocmkit_targets(${out}) failed:\n   ${remarks}")
  endif()
  if(NOT remarks STREQUAL "")
    message(STATUS "${remarks}")
  endif()
  message(STATUS "${out}: ${targets}")
  set(${out} "${targets}" PARENT_SCOPE)

  if(DEFINED arg_HEADER AND NOT targets STREQUAL "")
    if(NOT DEFINED arg_PREFIX)
      set(arg_PREFIX rocmkit)
    endif()
    cmake_path(ABSOLUTE_PATH arg_HEADER BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    execute_process(
      COMMAND "${ROCMKIT_EXECUTABLE}" targets --emit=header "--prefix=${arg_PREFIX}" "${targets}"
      RESULT_VARIABLE status OUTPUT_VARIABLE header ERROR_VARIABLE remarks)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "rocmkit_targets(${out}) failed:\n   ${remarks}")
    endif()
    # This leaves an unchanged file alone, so that nothing is rebuilt.
    file(CONFIGURE OUTPUT "${arg_HEADER}" CONTENT "@header@" @ONLY)
  endif()
endfunction()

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

function(rocmkit_expect target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRICT" "" "")
  _rocmkit_argument(expected "${arg_UNPARSED_ARGUMENTS}")
  set(options "--expect=${expected}")
  if(arg_STRICT)
    list(APPEND options --strict)
  endif()
  add_custom_command(TARGET "${target}" POST_BUILD
    COMMAND "${ROCMKIT_EXECUTABLE}" check "$<TARGET_FILE:${target}>" ${options}
    VERBATIM)
endfunction()
