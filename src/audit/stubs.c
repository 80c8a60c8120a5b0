/* Distinguishes NVIDIA's link-time stubs from the real libraries. */
#include "ctk/audit/audit.h"

enum {
    MAX_STUB_SIZE = 2 << 20
};

const char *ctk_audit_stub_for(const ctk_audit *audit, const char *library)
{
    const char *suffix = strstr(library, ".so");
    if (!suffix || strchr(library, '/'))
        return NULL;
    const char *stub = ctk_format(audit->arena, "%s/stubs/%.*s.so", audit->cuda_directory,
                                  (int)(suffix - library), library);
    return ctk_is_file(stub) ? stub : NULL;
}

static ctk_bytes content_of(ctk_arena *arena, const char *path)
{
    ctk_buffer image = {0};
    ctk_error unreadable;
    if (path)
        ctk_binary_map(arena, path, &image, &unreadable);
    return ctk_buffer_bytes(&image);
}

static bool has_content(ctk_arena *arena, const char *path, ctk_bytes content)
{
    const ctk_bytes own = content_of(arena, path);
    return own.size == content.size && memcmp(own.data, content.data, own.size) == 0;
}

static bool looks_like_stub(ctk_audit *audit, const char *path)
{
    const ctk_binary *binary = ctk_audit_binary(audit, path);
    const char *soname = binary->soname;
    if (!soname ||
        !(ctk_audit_component(&audit->facts, soname) || ctk_audit_stub_for(audit, soname)))
        return false;
    CTK_SCOPED_ARENA(arena);
    if (ctk_audit_matches(audit, "stub_directories", ctk_path_parent(&arena, path)))
        return true;
    const ctk_bytes content = content_of(&arena, path);
    if (ctk_path_is_inside(path, audit->tree->root) || content.size > MAX_STUB_SIZE ||
        has_content(&arena, ctk_path_join(&arena, audit->cuda_directory, soname), content) ||
        has_content(&arena, ctk_format(&arena, "%s/compat/%s", audit->tree->root, soname), content))
        return false;
    const ctk_strings texts = ctk_json_strings(audit->arena, audit->facts.data, "stub_texts");
    CTK_EACH (text, texts)
        if (ctk_bytes_hold(content, *text))
            return true;
    /* The driver's stub has no identifying string, but unlike a driver it needs no C library. */
    return (ctk_audit_is_driver(audit, soname) && !binary->needed.count) ||
           has_content(&arena, ctk_audit_stub_for(audit, soname), content);
}

bool ctk_audit_is_stub(ctk_audit *audit, const char *path)
{
    ctk_inspected *file = ctk_audit_inspect(audit, path);
    if (!file->stub_known)
        file->stub = looks_like_stub(audit, path);
    file->stub_known = true;
    return file->stub;
}
