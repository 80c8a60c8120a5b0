#include "ctk/catalog/data.h"

#include "ctk/base/embedded.h"
#include "ctk/base/map.h"
#include "ctk/base/version.h"

#include <pthread.h>

const cJSON *ctk_data(ctk_arena *arena, const char *name)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static ctk_arena lasting;
    static ctk_map parsed;
    pthread_mutex_lock(&mutex);
    cJSON *document = ctk_map_get(&parsed, name);
    const ctk_bytes *text =
        document ? NULL : ctk_embedded(ctk_format(arena, "profiles/%s.json", name));
    if (text) {
        document = ctk_must(cJSON_Parse(text->data));
        ctk_map_put(&lasting, &parsed, ctk_copy(&lasting, name), document);
    }
    pthread_mutex_unlock(&mutex);
    return document;
}

ctk_strings ctk_data_names(ctk_arena *arena, const char *directory)
{
    ctk_strings names = ctk_embedded_list(arena, ctk_format(arena, "profiles/%s", directory));
    CTK_EACH (name, names)
        *name = ctk_copy_n(arena, *name, strlen(*name) - strlen(".json"));
    /* Without the suffix, jetpack-5.1 comes before jetpack-5.1.0. */
    ctk_strings_sort(&names);
    return names;
}

bool ctk_data_applies(const cJSON *entry, const char *cuda)
{
    return ctk_version_within(cuda, ctk_json_string(entry, "from"),
                              ctk_json_string(entry, "before"));
}
