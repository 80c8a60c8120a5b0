/* Files that an audit reads if they are there. */
#include "ctk/audit/audit.h"

ctk_strings ctk_audit_fields(ctk_arena *arena, const char *path, const char *name)
{
    const char *text = ctk_replace(arena, ctk_optional_text(arena, path), "\r", "");
    const char *body = strstr(text + strspn(text, "\n"), "\n\n");
    const ctk_strings lines =
        ctk_split(arena, body ? ctk_copy_n(arena, text, (size_t)(body - text)) : text, "\n");
    const size_t size = strlen(name);
    ctk_strings values = {0};
    CTK_EACH (line, lines)
        if (strncasecmp(*line, name, size) == 0 && (*line)[size] == ':')
            CTK_PUSH(arena, values, ctk_trim(arena, *line + size + 1));
    return values;
}

bool ctk_audit_has_any(ctk_arena *arena, const char *directory, ctk_strings names)
{
    CTK_EACH (name, names)
        if (access(ctk_path_join(arena, directory, *name), F_OK) == 0)
            return true;
    return false;
}

bool ctk_audit_is_build(const ctk_audit *audit, const char *directory)
{
    return ctk_audit_has_any(audit->arena, directory,
                             ctk_json_strings(audit->arena, audit->facts.data, "build_markers"));
}
