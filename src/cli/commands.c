#include "cli.h"

/* In the order of --help. */
#define COMMANDS(X)                                                                                \
    X(assemble)                                                                                    \
    X(init)                                                                                        \
    X(add)                                                                                         \
    X(remove)                                                                                      \
    X(info)                                                                                        \
    X(plan)                                                                                        \
    X(lock)                                                                                        \
    X(list)                                                                                        \
    X(deps)                                                                                        \
    X(verify)                                                                                      \
    X(shell)                                                                                       \
    X(build_image)                                                                                 \
    X(exec)                                                                                        \
    X(env)                                                                                         \
    X(run)                                                                                         \
    X(smoke)                                                                                       \
    X(check)                                                                                       \
    X(bundle)                                                                                      \
    X(probe)                                                                                       \
    X(mirror)                                                                                      \
    X(image)                                                                                       \
    X(sbom)                                                                                        \
    X(cache)                                                                                       \
    X(doctor)

#define DECLARE(name) extern const ctk_command ctk_command_##name;
#define ADDRESS(name) &ctk_command_##name,

COMMANDS(DECLARE)
const ctk_command *const ctk_commands[] = {COMMANDS(ADDRESS) NULL};
