# Part of toolchain.cmake: what goes to the board with a test.

function(_ctk_add_board_paths option)
  foreach(path IN LISTS ARGN)
    get_filename_component(path "${path}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
    list(APPEND CMAKE_CROSSCOMPILING_EMULATOR ${option} "${path}")
  endforeach()
  set(CMAKE_CROSSCOMPILING_EMULATOR "${CMAKE_CROSSCOMPILING_EMULATOR}" PARENT_SCOPE)
endfunction()

if(DEFINED CTK_SYSROOT_SSH_SHARE)
  _ctk_add_board_paths(--share ${CTK_SYSROOT_SSH_SHARE})
else()
  _ctk_add_board_paths(--share "${CMAKE_SOURCE_DIR}" "${CMAKE_BINARY_DIR}")
endif()

# A build directory can hold the sources, as after `cmake .` or `cmake -S src -B .`.
get_filename_component(_ctk_source "${CMAKE_SOURCE_DIR}" REALPATH)
get_filename_component(_ctk_binary "${CMAKE_BINARY_DIR}" REALPATH)
string(FIND "${_ctk_source}/" "${_ctk_binary}/" _ctk_position)
if(DEFINED CTK_SYSROOT_SSH_ALLOW_DELETE)
  _ctk_add_board_paths(--allow-delete ${CTK_SYSROOT_SSH_ALLOW_DELETE})
elseif(NOT _ctk_position EQUAL 0)
  _ctk_add_board_paths(--allow-delete "${CMAKE_BINARY_DIR}")
endif()

# ctest can start in any directory, and must read the script before any test's properties.
function(_ctk_mark_test_variables directory)
  get_property(script GLOBAL PROPERTY CTK_SYSROOT_CTEST_SCRIPT)
  get_property(first DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILE)
  get_property(others DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
  set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILE)
  set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES "${script}" ${first} ${others})
endfunction()

set_property(GLOBAL PROPERTY CTK_SYSROOT_CTEST_SCRIPT "${CMAKE_CURRENT_LIST_DIR}/board-ctest.cmake")
_ctk_defer(_ctk_mark_test_variables)
