/* Reading from the root that asks. Its symlinks are followed inside it. */
#include "query.h"

enum {
    MAX_SIZE = 1 << 30 /* of a tar of programs */
};

const char *ctk_query_file(const ctk_query *query, const char *path)
{
    const char *file = ctk_follow_in(query->arena, query->root, path);
    return file && ctk_is_file(file) ? file : NULL;
}

const char *ctk_query_text(const ctk_query *query, const char *path)
{
    return ctk_optional_text(query->arena, ctk_query_file(query, path));
}

ctk_strings ctk_query_names(const ctk_query *query, const char *directory)
{
    const char *real = ctk_follow_in(query->arena, query->root, directory);
    return ctk_optional_names(query->arena, real ? real : "");
}

bool ctk_query_run(const ctk_query *query, const char *command, ctk_bytes *output, ctk_error *err)
{
    static const char name[] = "the dispatcher's socket";
    ctk_bounded_buffer answer = {{.arena = query->arena}, MAX_SIZE, name};
    if (!ctk_write_all(query->connection, command, strlen(command) + 1, name, err) ||
        !ctk_read_all(query->connection, name, ctk_sink_bounded, &answer, err))
        return false;
    *output = ctk_buffer_bytes(&answer.buffer);
    return true;
}
