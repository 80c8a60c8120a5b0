#include "ctk/catalog/boards.h"

ctk_jetpacks ctk_jetpacks_load(ctk_arena *arena)
{
    ctk_jetpacks jetpacks = {0};
    ctk_strings names = ctk_data_names(arena, "boards");
    CTK_EACH (name, names) {
        const cJSON *data = ctk_data(arena, ctk_format(arena, "boards/%s", *name));
        const bool has_own_stack = ctk_json_get(data, "cuda") || ctk_json_get(data, "components") ||
                                   ctk_json_get(data, "l4t_suite");
        if (ctk_json_get(data, "l4t_releases"))
            CTK_PUSH(arena, jetpacks,
                     (ctk_jetpack){*name, ctk_json_string(data, "l4t"),
                                   ctk_json_strings(arena, data, "l4t_releases"),
                                   has_own_stack ? *name : ctk_json_string(data, "extends")});
    }
    return jetpacks;
}

const ctk_jetpack *ctk_jetpack_of_l4t(ctk_jetpacks jetpacks, const char *l4t)
{
    CTK_EACH (jetpack, jetpacks)
        if (ctk_strings_match(jetpack->l4t_releases, l4t))
            return jetpack;
    return NULL;
}
