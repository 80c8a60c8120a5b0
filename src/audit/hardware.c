/* Findings for code that does not suit the target's CPU or the size of its pages. */
#include "check_steps.h"

#include "ctk/base/interrupt.h"
#include "ctk/base/version.h"
#include "ctk/catalog/data.h"

#include <stdlib.h>

enum {
    CONTEXT_WORDS = 24,
    TOP_SHIFT = 21,
};

void ctk_audit_page_size(ctk_audit *audit, const char *path, const ctk_binary *binary)
{
    const cJSON *sizes =
        ctk_json_get(ctk_json_get(audit->facts.data, "pages"), audit->target->kind);
    uint64_t usual = 0, optional = 0, largest = binary->largest_page;
    ctk_json_u64(sizes, "usual", &usual);
    ctk_json_u64(sizes, "optional", &optional);
    /* The kernel maps a program, and does not look at the alignment that it declares. */
    if (binary->type == CTK_BINARY_LIBRARY && binary->alignment < largest && audit->target->glibc &&
        ctk_version_within(audit->target->glibc, NULL,
                           ctk_json_string(audit->facts.data, "glibc_ignores_alignment")))
        largest = binary->alignment;
    const uintmax_t needed = usual > optional ? usual : optional;
    if (largest < needed)
        ctk_audit_suspect(
            audit, largest < usual, CTK_FINDING_PAGE_SIZE, path,
            ctk_format(audit->arena, "link it with -Wl,-z,max-page-size=%ju", needed),
            "is laid out for pages of at most %ju bytes, so it will not load %s pages of %ju",
            (uintmax_t)largest,
            largest < usual ? "on this target, whose kernels usually have"
                            : "if the board's kernel is built for",
            largest < usual ? (uintmax_t)usual : needed);
}

/* The instructions whose bits under MASK are VALUE. */
typedef struct {
    uint32_t mask;
    uint32_t value;
    const char *name;
} instruction_form;

typedef struct {
    ctk_arena *arena;
    CTK_VECTOR(instruction_form) forms; /* those that the CPU lacks */
    bool may_begin[1 << 11];            /* by an instruction's top bits */
    ctk_strings found;
    bool reads_cpu_id;
} scanner;

static void add_form(scanner *self, const char *name, const char *text)
{
    char *colon;
    instruction_form form = {.mask = (uint32_t)strtoul(text, &colon, 16), .name = name};
    form.value = (uint32_t)strtoul(colon + 1, NULL, 16);
    CTK_PUSH(self->arena, self->forms, form);
    for (uint32_t top = 0; top < CTK_COUNT(self->may_begin); top++)
        self->may_begin[top] |= (top & form.mask >> TOP_SHIFT) == form.value >> TOP_SHIFT;
}

/* Hand-written assembly keeps tables among its code. Of random words, about one in five is in a
 * group of encodings that Arm leaves empty. */
static bool is_among_code(const uint32_t *words, size_t count, size_t at)
{
    const size_t end = at + CONTEXT_WORDS < count ? at + CONTEXT_WORDS : count;
    for (size_t i = at < CONTEXT_WORDS ? 0 : at - CONTEXT_WORDS; i < end; i++) {
        const uint32_t group = words[i] >> 25 & 0xf;
        if (words[i] && (group == 0 || group == 1 || group == 3))
            return false;
    }
    return true;
}

/* libgcc's atomic helpers test for LSE first, with `cbz w16` over the instruction and its `ret`. */
static bool is_guarded(const uint32_t *words, size_t at)
{
    return at && (words[at - 1] & 0xff00001f) == 0x34000010;
}

static void scan_words(scanner *self, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        /* `mrs` from one of the ID registers */
        self->reads_cpu_id |= (words[i] & 0xfffff000) == 0xd5380000;
        if (!self->may_begin[words[i] >> TOP_SHIFT])
            continue;
        CTK_EACH (form, self->forms)
            if ((words[i] & form->mask) == form->value && !is_guarded(words, i) &&
                is_among_code(words, count, i))
                ctk_strings_add_once(self->arena, &self->found, form->name);
    }
}

static bool names_cpu_file(ctk_bytes bytes)
{
    /* The static CUDA runtime reads /proc/cpuinfo too, but not its list of features. */
    return ctk_bytes_hold(bytes, "/proc/self/auxv") ||
           (ctk_bytes_hold(bytes, "/proc/cpuinfo") &&
            (!ctk_bytes_hold(bytes, "cudaErrorInsufficientDriver") ||
             ctk_bytes_hold(bytes, "Features")));
}

void ctk_audit_scan_instructions(ctk_audit *audit, ctk_inspected *file, const ctk_binary *binary)
{
    /* The C library and libgcc suit every CPU, and test it only for themselves. */
    if (binary->soname && ctk_audit_matches(audit, "base_libraries", binary->soname))
        return;
    /* Such code may be chosen at run time: by an indirect function, as in a static C library, or
     * after asking the kernel. */
    const ctk_symbols *symbols = ctk_audit_symbols(audit, file);
    file->tests_cpu = symbols->picks_code || ctk_audit_imports(audit, file->path, "getauxval") ||
                      (binary->type == CTK_BINARY_PROGRAM && !binary->interpreter);
    if (!audit->target->cpu || file->tests_cpu)
        return;
    CTK_SCOPED_ARENA(scratch);
    scanner self = {.arena = &scratch};
    CTK_DATA_EACH (rule, audit->facts.data, "instructions")
        if (!ctk_strings_have(audit->cpu_features, ctk_json_string(rule, "feature")))
            CTK_DATA_EACH (form, rule, "forms")
                add_form(&self, ctk_json_string(rule, "name"), cJSON_GetStringValue(form));
    ctk_buffer image;
    ctk_error unreadable;
    ctk_binary_map(&scratch, file->path, &image, &unreadable);
    CTK_EACH (range, binary->code)
        if (range->offset + range->size <= image.size && !ctk_interrupted())
            scan_words(&self,
                       (const uint32_t *)(void *)image.data + range->offset / sizeof(uint32_t),
                       range->size / sizeof(uint32_t));
    file->tests_cpu =
        self.reads_cpu_id || (self.found.count && names_cpu_file(ctk_buffer_bytes(&image)));
    if (self.found.count)
        file->illegal = ctk_copy(audit->lasting, ctk_join(audit->arena, self.found, ", "));
}

void ctk_check_cpu_features(const ctk_link_map *map)
{
    bool tested = false;
    CTK_EACH (object, map->objects)
        tested |= (*object)->file->tests_cpu;
    /* A host may choose among plugins. */
    for (size_t i = 0; map->host && i < map->host->files.count; i++)
        tested |= map->host->files.items[i]->tests_cpu;
    CTK_EACH (object, map->objects)
        if ((*object)->file->illegal && !(*object)->of_host)
            ctk_audit_suspect(
                map->audit, !tested, CTK_FINDING_CPU_FEATURE, (*object)->path,
                "unless it tests the CPU before it uses them, build it with -mcpu=native, "
                "which the tree's compilers take to mean the board's CPU",
                "has %s instructions, which are illegal on the target's CPU (%s)",
                (*object)->file->illegal, map->audit->target->cpu);
}
