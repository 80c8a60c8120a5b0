# Part of toolchain.cmake. The steps of an ExternalProject run at build time and inherit nothing, so
# they get the tree's environment. A project that is given its own compiler is left alone.

function(_ctk_steps_for_target result)
  set(steps "")
  foreach(target IN LISTS ARGN)
    set(settings "")
    foreach(name CMAKE_ARGS CMAKE_CACHE_ARGS CMAKE_CACHE_DEFAULT_ARGS CONFIGURE_COMMAND BUILD_COMMAND)
      get_property(value TARGET "${target}" PROPERTY _EP_${name})
      string(APPEND settings ";${value}")
    endforeach()
    string(REPLACE "=${CTK_SYSROOT_TREE}/" "" settings "${settings}")
    get_property(is_external TARGET "${target}" PROPERTY _EP_IS_EXTERNAL_PROJECT)
    if(is_external AND NOT settings MATCHES "(CMAKE_(C|CXX)_COMPILER|CMAKE_TOOLCHAIN_FILE|[; ]CC|[; ]CXX)(:[A-Z]+)?=")
      list(APPEND steps "*/${target}-configure" "*/${target}-build" "*/${target}-install")
    endif()
  endforeach()
  set(${result} "${steps}" PARENT_SCOPE)
endfunction()

function(_ctk_shell_word result text)
  string(REPLACE "'" "'\\''" text "${text}")
  set(${result} "'${text}'" PARENT_SCOPE)
endfunction()

function(_ctk_prepare_external_projects directory)
  _ctk_steps_for_target(steps ${ARGN})
  if(steps)
    list(JOIN steps " | " steps)
    _ctk_shell_word(environment "${CTK_SYSROOT_TREE}/env.sh")
    get_property(script DIRECTORY "${directory}" PROPERTY BINARY_DIR)
    string(APPEND script "/CMakeFiles/ctk-sysroot/external.sh")
    file(WRITE "${script}"
      "case /$ctk_step in\n${steps}) ctk_self=${environment} && . \"$ctk_self\" ;;\nesac\n")
    _ctk_shell_word(script "${script}")
    string(REPLACE "$" "$$" script "${script}")
    # Ninja reads this property from directories only, so the script picks out the steps.
    get_property(launcher DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_CUSTOM)
    string(REGEX REPLACE "^ctk_step=.*external.sh' && " "" launcher "${launcher}")
    set_property(DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_CUSTOM
      "ctk_step=<OUTPUT> && . ${script} && ${launcher}")
  endif()
endfunction()

_ctk_defer(_ctk_prepare_external_projects)
