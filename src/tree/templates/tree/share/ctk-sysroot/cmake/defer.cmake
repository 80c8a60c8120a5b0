# Part of toolchain.cmake: what is done once the whole project has been read.

function(_ctk_visit directory names)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(name IN LISTS names)
    cmake_language(CALL ${name} "${directory}" ${targets})
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _ctk_visit("${child}" "${names}")
  endforeach()
endfunction()

function(_ctk_run_deferred)
  get_property(names GLOBAL PROPERTY CTK_SYSROOT_DEFERRED)
  set_property(GLOBAL PROPERTY CTK_SYSROOT_DEFERRED "")
  list(REMOVE_DUPLICATES names)
  _ctk_visit("${CMAKE_SOURCE_DIR}" "${names}")
endfunction()

# CMake 3.18 cannot defer a call, but it empties this variable when it leaves the top file.
function(_ctk_watch_list_directory variable access value)
  if(access STREQUAL "MODIFIED_ACCESS" AND value STREQUAL "")
    _ctk_run_deferred()
  endif()
endfunction()

# Has the function NAME called then for each source directory, with that and its targets.
function(_ctk_defer name)
  get_property(earlier GLOBAL PROPERTY CTK_SYSROOT_DEFERRED)
  set_property(GLOBAL APPEND PROPERTY CTK_SYSROOT_DEFERRED ${name})
  if(earlier)
    return()
  elseif(CMAKE_VERSION VERSION_LESS 3.19)
    variable_watch(CMAKE_CURRENT_LIST_DIR _ctk_watch_list_directory)
  else()
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _ctk_run_deferred)
  endif()
endfunction()
