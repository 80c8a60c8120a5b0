/* A test's own variables. ctest mixes them with the user's, so the tree's board-ctest.cmake marks
 * each with a second variable as ctest reads the test's properties. */
#include "internal.h"

#include <ctype.h>
#include <stdlib.h>

#define MARKER "CTK_SYSROOT_TEST_SETS_"

bool ctk_is_board_test(void)
{
    return getenv("CTK_SYSROOT_BOARD_TEST") != NULL;
}

/* Fails if another ctest started us, since that test's variables cannot be known. */
static bool check_parent(ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *parent = ctk_read_link(&arena, ctk_format(&arena, "/proc/%d/exe", (int)getppid()));
    if (ctk_is_board_test() || !parent || !ctk_ends_with(parent, "/ctest"))
        return true;
    ctk_fail(err, CTK_USAGE, "this build directory does not record its tests' ENVIRONMENT");
    return ctk_remedy(err, "assemble the tree again, then run cmake again with -DCTK_SYSROOT_SSH; "
                           "a test that calls `ctk-sysroot run` itself needs --env");
}

/* Of this machine's search path, only the shared directories mean anything on the board. */
static const char *shared_part(const ctk_remote *board, const char *path)
{
    ctk_arena *arena = board->arena;
    const ctk_strings directories = ctk_split(arena, path, ":");
    ctk_strings kept = {0};
    CTK_EACH (directory, directories)
        if (**directory != '/' || ctk_is_shared(board, *directory))
            CTK_PUSH(arena, kept, *directory);
    return ctk_join(arena, kept, ":");
}

bool ctk_is_search_path(const char *name)
{
    return ctk_equal(name, "PATH") || ctk_equal(name, "LD_LIBRARY_PATH");
}

bool ctk_add_test_environment(ctk_remote *board, ctk_error *err)
{
    ctk_arena *arena = board->arena;
    ctk_strings settings = {0};
    if (board->roots.count && !board->request.environment.count && !check_parent(err))
        return false;
    for (char **marker = environ; *marker; marker++) {
        const char *name = ctk_after(*marker, MARKER);
        if (!name)
            continue;
        name = ctk_copy_n(arena, name, strcspn(name, "="));
        if (!ctk_is_word(name, "_") || isdigit((unsigned char)*name)) {
            ctk_fail(err, CTK_USAGE, "the board's shell cannot set the test's variable '%s'", name);
            return ctk_remedy(err, "use only letters, digits and _ in its name");
        }
        const char *value = getenv(name);
        if (value && ctk_is_search_path(name))
            value = shared_part(board, value);
        CTK_PUSH(arena, settings, value ? ctk_format(arena, "%s=%s", name, value) : name);
    }
    ctk_strings_append(arena, &settings, board->request.environment);
    board->request.environment = settings;
    return true;
}
