# Part of toolchain.cmake. A project can set a compiler after project(), when the toolchain file
# has had its say. The build would then use this machine's.

function(_ctk_is_foreign_compiler result variable compiler)
  set(${result} FALSE PARENT_SCOPE)
  get_filename_component(name "${compiler}" NAME)
  # Any other name is a launcher, such as Kokkos's, or the script that wraps a chosen clang.
  if(NOT name MATCHES "(cc|[gc][+][+]|cxx|clang|gfortran|flang|mpif[a-z0-9]+)(-[0-9.]+)?$" OR
     compiler MATCHES "/CMakeFiles/ctk-sysroot/")
    return()
  endif()
  # Where the tree has no compiler of that kind, any that builds for the target will do.
  if((NOT _ctk_gcc OR variable MATCHES "Fortran") AND NOT name STREQUAL "nvcc")
    execute_process(COMMAND "${compiler}" -dumpmachine OUTPUT_VARIABLE machine ERROR_QUIET)
    if(machine MATCHES "^${CMAKE_SYSTEM_PROCESSOR}-")
      return()
    endif()
  endif()
  get_filename_component(path "${compiler}" PROGRAM)
  get_filename_component(directory "${path}" DIRECTORY)
  get_filename_component(directory "${directory}" REALPATH)
  if(NOT directory STREQUAL "${CTK_SYSROOT_TREE}/bin" OR NOT name MATCHES "^(nvcc$|${CMAKE_SYSTEM_PROCESSOR}-)")
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

function(_ctk_refuse_replaced_compilers directory)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(TRANSFORM languages REPLACE ".+" "CMAKE_\\0_COMPILER" OUTPUT_VARIABLE variables)
  foreach(variable IN LISTS variables ITEMS CUDA_NVCC_EXECUTABLE)
    get_directory_property(compiler DIRECTORY "${directory}" DEFINITION ${variable})
    # What the toolchain file chose, and whatever a parent directory was allowed, stands.
    if(compiler AND NOT compiler IN_LIST _ctk_allowed_compilers)
      _ctk_is_foreign_compiler(foreign ${variable} "${compiler}")
      if(foreign)
        message(FATAL_ERROR "The project sets ${variable} to '${compiler}', which is this machine's "
          "compiler and not the tree's. Remove that setting, or use the shell: assemble with "
          "--with shell, then run: ctk-sysroot shell TREE -- COMMAND")
      endif()
      list(APPEND _ctk_allowed_compilers "${compiler}")
    endif()
  endforeach()
  set(_ctk_allowed_compilers "${_ctk_allowed_compilers}" PARENT_SCOPE)
endfunction()

set(_ctk_allowed_compilers "${CMAKE_C_COMPILER}" "${CMAKE_CXX_COMPILER}" "${CMAKE_CUDA_COMPILER}")
_ctk_defer(_ctk_refuse_replaced_compilers)
