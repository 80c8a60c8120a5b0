#include "ctk/catalog/shell_rules.h"

ctk_strings ctk_shell_list(ctk_arena *arena, const char *key)
{
    return ctk_json_strings(arena, ctk_data(arena, "shell"), key);
}

bool ctk_is_shell_layout(const char *layout)
{
    return ctk_starts_with(layout, "shell-");
}
