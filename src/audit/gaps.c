#include "check_steps.h"

#include "ctk/audit/verify.h"
#include "ctk/base/log.h"

#include <ctype.h>

enum {
    MAX_WARNED = 8,
    MAX_SUGGESTED = 6
};

typedef struct {
    ctk_audit *audit;
    const ctk_record *record;
    ctk_prefix prefix;
    ctk_strings libraries; /* those that a link may reach, as real paths */
    ctk_map seen;
} survey;

static const ctk_archive *archive_named(const ctk_audit *audit, const char *name)
{
    CTK_EACH (archive, audit->target->archives)
        if (ctk_equal(archive->name, name) && ctk_equal(archive->layout, "sysroot"))
            return archive;
    return NULL;
}

/* What Debian's policy calls the package of libfoo_bar.so.2: libfoo-bar2. NULL for another name. */
static const char *usual_package(ctk_arena *arena, const char *file)
{
    const char *suffix = strstr(file, ".so.");
    if (!suffix || !ctk_starts_with(file, "lib") || !ctk_is_word(file, "._+-"))
        return NULL;
    const char *number = suffix + strlen(".so.");
    return ctk_format(arena, "%.*s%s%.*s", (int)(suffix - file), file,
                      isdigit((unsigned char)suffix[-1]) ? "-" : "", (int)strcspn(number, "."),
                      number);
}

/* Those that the archive names and that are named after the missing FILE, or else all. */
static ctk_strings likely_packages(ctk_arena *arena, const ctk_archive *archive, const char *file)
{
    const char *stem = ctk_copy_n(arena, file, strcspn(file, "."));
    ctk_strings related = {0}, likely = {0};
    ctk_strings_add_each_once(arena, &related, archive->omitted);
    ctk_strings_add_each_once(arena, &related, archive->related);
    CTK_EACH (name, related)
        if (*stem && strstr(*name, stem))
            CTK_PUSH(arena, likely, *name);
    return likely.count ? likely : related;
}

static const char *remedy_for(const ctk_audit *audit, const char *owner, const char *missing)
{
    ctk_arena *arena = audit->arena;
    const char *name = ctk_path_name(missing);
    const ctk_component *component = ctk_audit_any_component(&audit->facts, name);
    const char *wanted = component ? component->name : NULL;
    if (!wanted && audit->target->l4t && ctk_audit_is_driver(audit, name))
        wanted = "l4t";
    if (wanted && !ctk_strings_have(audit->target->components, wanted))
        return ctk_format(arena, "assemble the tree again with --with %s", wanted);
    const ctk_archive *archive = archive_named(audit, owner);
    const char *as_package = ctk_replace(arena, ctk_lower(arena, name), "_", "-");
    const ctk_strings likely =
        archive ? likely_packages(arena, archive, as_package) : (ctk_strings){0};
    const char *usual = usual_package(arena, as_package);
    ctk_buffer text = {.arena = arena};
    ctk_buffer_text(&text, "add the package that has it with --package");
    if (likely.count)
        ctk_buffer_format(&text, "; %s names %s", owner,
                          ctk_first_few(arena, likely, MAX_SUGGESTED));
    if (usual && !ctk_strings_have(likely, usual) && !archive_named(audit, usual))
        ctk_buffer_format(&text, "; such a package is usually called %s", usual);
    return text.data;
}

/* A distribution's files often name optional parts that it packages apart, and do so on the board
 * too. That matters if the package was asked for, or if one of its dependencies was left out. */
static bool is_as_on_board(const ctk_audit *audit, const char *owner)
{
    const ctk_archive *archive = archive_named(audit, owner);
    return archive && !archive->omitted.count &&
           ctk_audit_matches(audit, "distributions", archive->source) &&
           !ctk_strings_have(audit->target->packages, owner);
}

/* A copy of a board's root file system is taken as it comes, here and in is_need_certain. */
static void report_symlinks(const survey *s)
{
    ctk_audit *audit = s->audit;
    CTK_EACH (entry, s->record->dropped)
        ctk_audit_suspect(
            audit, !audit->target->rootfs && !is_as_on_board(audit, entry->owner),
            CTK_FINDING_DANGLING_LINK, entry->path, remedy_for(audit, entry->owner, entry->link),
            "was left out: it is a symlink to %s, which no package in the tree has", entry->link);
}

static void reach(survey *s, const char *real)
{
    if (ctk_path_is_inside(real, s->audit->sysroot) && ctk_map_add(s->audit->arena, &s->seen, real))
        CTK_PUSH(s->audit->arena, s->libraries, real);
}

/* The driver's directories also hold plug-ins, whose needs no build meets. */
static bool is_linked_against(const survey *s, const char *path)
{
    const ctk_audit *audit = s->audit;
    const char *name = ctk_path_name(path);
    if (!strstr(name, ".so") ||
        !ctk_strings_have(audit->system_directories, ctk_path_parent(audit->arena, path)))
        return false;
    return !ctk_audit_matches(audit, "driver_directories", path + strlen(audit->sysroot)) ||
           ctk_audit_matches(audit, "linked_driver_libraries", name);
}

/* Lockfiles with no "cpu" come from a version that took only part of the driver, on purpose. Their
 * trees serve every build that links against the stub. */
static bool is_need_certain(const ctk_audit *audit, const char *path)
{
    bool of_driver = ctk_audit_matches(audit, "driver_directories", path + strlen(audit->sysroot));
    return !audit->target->rootfs && !(of_driver && audit->target->cpu_is_inferred);
}

/* Unlike the loader on the board, the linker has no driver to fall back on, only its stubs. A
 * server's driver is never in the tree. */
static bool is_gap(const ctk_audit *audit, const ctk_need *need)
{
    return !need->rejected && !strchr(need->name, '/') &&
           !ctk_is_file(
               ctk_format(audit->arena, "%s/driver-stubs/%s", audit->tree->root, need->name)) &&
           (audit->target->l4t || !ctk_audit_matches(audit, "driver_libraries", need->name));
}

static void report_needs(survey *s, const char *path)
{
    ctk_audit *audit = s->audit;
    const ctk_binary *binary = ctk_audit_binary(audit, path);
    if (binary->type != CTK_BINARY_LIBRARY || !ctk_equal(binary->machine, audit->target->arch))
        return;
    const ctk_needs needs = ctk_load(audit, &s->prefix, path, false);
    const ctk_record_entry *entry =
        ctk_record_find(s->record, path + strlen(audit->tree->root) + 1);
    CTK_EACH (need, needs) {
        const char *real = need->provider ? need->provider->real : need->driver_copy;
        if (real)
            reach(s, real);
        else if (is_gap(audit, need))
            ctk_audit_suspect(audit, is_need_certain(audit, path), CTK_FINDING_MISSING_LIBRARY,
                              path, remedy_for(audit, entry ? entry->owner : NULL, need->name),
                              "needs %s, which is not in the tree", need->name);
    }
}

static void report_package_file(const survey *s, const ctk_record_entry *entry)
{
    ctk_audit *audit = s->audit;
    ctk_strings missing = ctk_audit_missing_paths(audit, entry->path);
    if (!missing.count || is_as_on_board(audit, entry->owner))
        return;
    const char *first = missing.items[0];
    const char *more =
        missing.count > 1 ? ctk_format(audit->arena, " (nor are %zu more)", missing.count - 1) : "";
    ctk_audit_find(audit, CTK_FINDING_MISSING_PATH, entry->path,
                   remedy_for(audit, entry->owner, first), "names %s, which is not in the tree%s",
                   first, more);
}

void ctk_audit_gaps(ctk_audit *audit, const ctk_record *record)
{
    survey s = {.audit = audit, .record = record, .prefix = {.root = audit->tree->root}};
    if (!audit->sysroot)
        return;
    report_symlinks(&s);
    CTK_EACH (entry, record->entries) {
        if (ctk_root_of(entry->path) != &ctk_sysroot_root)
            continue;
        const char *path = ctk_tree_path(audit->arena, audit->tree, entry->path);
        const char *real =
            is_linked_against(&s, path) ? ctk_prefix_follow(audit, &s.prefix, path) : NULL;
        if (real)
            reach(&s, real);
        else if (!entry->link)
            report_package_file(&s, entry);
    }
    for (size_t i = 0; i < s.libraries.count; i++)
        report_needs(&s, s.libraries.items[i]);
}

bool ctk_warn_of_gaps(ctk_arena *arena, const char *path, ctk_record record, ctk_error *err)
{
    ctk_tree tree;
    ctk_report report = {0};
    if (!ctk_tree_open(arena, path, &tree, err))
        return false;
    /* Assembly has listed a root file system's dangling symlinks already. */
    if (tree.target->rootfs)
        record.dropped.count = 0;
    ctk_audit audit = ctk_audit_open(arena, &tree, &report);
    audit.subject = tree.root;
    audit.subject_name = "";
    ctk_audit_gaps(&audit, &record);
    ctk_buffer text = {.arena = arena};
    for (size_t i = 0; i < report.findings.count && i < MAX_WARNED; i++) {
        const ctk_finding *finding = &report.findings.items[i];
        ctk_buffer_format(&text, "\n  %s %s\n    remedy: %s", finding->file, finding->cause,
                          finding->remedy);
    }
    if (report.findings.count > MAX_WARNED)
        ctk_buffer_format(&text, "\n  ... (`ctk-sysroot verify` lists all %zu)",
                          report.findings.count);
    if (text.size)
        ctk_warn("%s is incomplete, so some builds will fail:%s", path, text.data);
    return true;
}
