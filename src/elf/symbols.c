#include "ctk/elf/binary.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

enum {
    /* The demangler's use of the stack grows with the length of the name. */
    MAX_DEMANGLED_LENGTH = 20000
};

const ctk_definition *ctk_symbols_find(const ctk_symbols *symbols, const ctk_reference *reference)
{
    const ctk_definition *by_default = NULL;
    size_t defaults = 0;
    for (const ctk_definition *each = ctk_map_get(&symbols->definitions, reference->name); each;
         each = each->next) {
        if (each->plt_entry && reference->needs_code)
            continue;
        if (!symbols->versioned)
            return each;
        if (reference->version) {
            if (each->version ? ctk_equal(each->version, reference->version)
                              : !each->hidden && !reference->exact_version)
                return each;
        } else if (each->oldest) {
            /* What was linked before the library had versions gets the first, even a hidden one. */
            return each;
        } else if (!each->hidden) {
            by_default = each;
            defaults++;
        }
    }
    return defaults == 1 ? by_default : NULL;
}

const char *ctk_demangle(ctk_arena *arena, const char *name)
{
    /* libstdc++'s __cxa_demangle gives up at 1,024 characters, which templates soon pass. */
    char *text = strlen(name) > MAX_DEMANGLED_LENGTH
                     ? NULL
                     : cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT);
    if (!text)
        return name;
    ctk_arena_defer(arena, free, text);
    return text;
}
