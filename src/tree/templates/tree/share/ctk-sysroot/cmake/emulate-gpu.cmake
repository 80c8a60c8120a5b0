# Part of toolchain.cmake. The emulator runs PTX, so every program must keep that. Programs get the
# shared runtime, because a static one cannot be replaced once its symbols are stripped.
set(CMAKE_CROSSCOMPILING_EMULATOR "${CTK_SYSROOT_TREE}/share/ctk-sysroot/emulator/emulate-gpu")
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
string(REPLACE "-real" "" CMAKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
# What CUDA::cudart_static and FindCUDA's CUDA_LIBRARIES are made from.
set(CUDA_cudart_static_LIBRARY "${_ctk_cuda}/lib/libcudart.so")
# The static runtime brings these along, and before glibc 2.34 projects lean on that.
# Not in checks, whose cached answers must hold without emulation too.
get_property(_ctk_in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT _ctk_in_try_compile)
  foreach(_ctk_language C CXX CUDA)
    string(APPEND CMAKE_${_ctk_language}_STANDARD_LIBRARIES " -lrt -lpthread -ldl")
  endforeach()
endif()

get_property(_ctk_prepared GLOBAL PROPERTY CTK_SYSROOT_EMULATOR_PREPARED)
if(NOT _ctk_in_try_compile AND NOT _ctk_prepared)
  set_property(GLOBAL PROPERTY CTK_SYSROOT_EMULATOR_PREPARED TRUE)
  # The tree's nvcc takes this as a request for PTX. A definition reaches it however a project sets
  # its flags, and through FindCUDA too.
  add_compile_definitions(CTK_SYSROOT_EMULATE_GPU)
  # Building the emulator can take longer than gtest_discover_tests waits for a program.
  execute_process(COMMAND "${CMAKE_CROSSCOMPILING_EMULATOR}" --prepare OUTPUT_QUIET)
endif()

# Undoes what the targets have asked for themselves.
function(_ctk_prepare_for_emulation directory)
  foreach(target IN LISTS ARGN)
    set_property(TARGET "${target}" PROPERTY CUDA_RUNTIME_LIBRARY Shared)
    foreach(property CUDA_ARCHITECTURES LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      get_property(old TARGET "${target}" PROPERTY ${property})
      if(property STREQUAL "CUDA_ARCHITECTURES")
        string(REPLACE "-real" "" new "${old}")
      else()
        string(REGEX REPLACE "(^|;|LINK_ONLY:|-l)cudart_static($|[;>])" "\\1cudart\\2" new "${old}")
      endif()
      if(NOT "${new}" STREQUAL "${old}")
        set_property(TARGET "${target}" PROPERTY ${property} "${new}")
      endif()
    endforeach()
  endforeach()
endfunction()

_ctk_defer(_ctk_prepare_for_emulation)
