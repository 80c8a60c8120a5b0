#include "ctk/base/path.h"

#include <ctype.h>

enum {
    MAX_LINKS_FOLLOWED = 40
};

char *ctk_path_join(ctk_arena *arena, const char *a, const char *b)
{
    char *path = ctk_alloc(arena, strlen(a) + strlen(b) + sizeof "/", 1);
    char *end = stpcpy(path, a);
    if (*a && *b && end[-1] != '/')
        *end++ = '/';
    stpcpy(end, b);
    return path;
}

const char *ctk_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *ctk_path_parent(ctk_arena *arena, const char *path)
{
    size_t size = (size_t)(ctk_path_name(path) - path);
    return ctk_copy_n(arena, path, size > 1 ? size - 1 : size);
}

size_t ctk_path_depth(const char *path)
{
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

bool ctk_path_is_inside(const char *path, const char *directory)
{
    size_t size = strlen(directory);
    return strncmp(path, directory, size) == 0 &&
           (size == 0 || directory[size - 1] == '/' || path[size] == '/' || path[size] == '\0');
}

bool ctk_path_is_confined(const char *path)
{
    for (const char *c = path; *c; c++) {
        bool starts_name = c == path || c[-1] == '/';
        if (iscntrl((unsigned char)*c) || (starts_name && ctk_path_is_inside(c, "..")))
            return false;
    }
    return *path != '\0' && *path != '/';
}

static void drop_last_name(ctk_buffer *path)
{
    size_t size = (size_t)(ctk_path_name(path->data) - path->data);
    path->size = size ? size - 1 : 0;
    path->data[path->size] = '\0';
}

char *ctk_path_resolve(ctk_arena *arena, const char *path, ctk_link_reader *read_link,
                       const void *context, bool *escaped)
{
    bool left_root = false;
    int followed = 0;
    ctk_buffer done = {.arena = arena};
    ctk_buffer_text(&done, "");
    while (*(path += strspn(path, "/"))) {
        const char *name = path;
        size_t size = strcspn(name, "/");
        path += size;
        if (size == 1 && name[0] == '.')
            continue;
        if (size == 2 && name[0] == '.' && name[1] == '.') {
            left_root |= done.size == 0;
            drop_last_name(&done);
            continue;
        }
        if (done.size)
            ctk_buffer_text(&done, "/");
        ctk_buffer_add(&done, name, size);
        const char *target = read_link ? read_link(arena, done.data, context) : NULL;
        if (!target)
            continue;
        if (++followed > MAX_LINKS_FOLLOWED)
            return NULL;
        drop_last_name(&done);
        if (target[0] == '/') {
            left_root = true;
            done.size = 0;
            done.data[0] = '\0';
        }
        path = ctk_format(arena, "%s%s", target, path);
    }
    if (escaped)
        *escaped = left_root;
    return done.data;
}

char *ctk_path_normal(ctk_arena *arena, const char *path, bool *escaped)
{
    return ctk_path_resolve(arena, path, NULL, NULL, escaped);
}

char *ctk_path_relative(ctk_arena *arena, const char *directory, const char *path)
{
    const char *up = "";
    while (!ctk_path_is_inside(path, directory)) {
        directory = ctk_path_parent(arena, directory);
        up = ctk_path_join(arena, up, "..");
    }
    const char *down = path + strlen(directory);
    char *way = ctk_path_join(arena, up, down + (*down == '/'));
    return *way ? way : ctk_copy(arena, ".");
}
