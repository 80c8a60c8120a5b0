/* The built-in JSON files under profiles/. */
#ifndef CTK_CATALOG_DATA_H
#define CTK_CATALOG_DATA_H

#include "ctk/base/json.h"

/* profiles/NAME.json, or NULL if there is none. Each is parsed once, and is never freed. */
const cJSON *ctk_data(ctk_arena *arena, const char *name);
/* The names, without ".json", of the files in profiles/DIRECTORY. */
ctk_strings ctk_data_names(ctk_arena *arena, const char *directory);

/* Declares ITEM as each element or member of OBJECT's KEY in turn. OBJECT may be NULL. */
#define CTK_DATA_EACH(item, object, key)                                                           \
    for (const cJSON *item = cJSON_GetArrayItem(ctk_json_get(object, key), 0); item;               \
         item = item->next)

/* Does an entry hold for this CUDA release, by its "from" and "before"? */
bool ctk_data_applies(const cJSON *entry, const char *cuda);

#endif
