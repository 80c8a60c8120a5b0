#include "ctk/plan/resolve.h"

#include "ctk/base/names.h"
#include "ctk/base/path.h"
#include "ctk/base/version.h"

#include <stdio.h>

enum {
    MAX_TRIES = 1000
};

typedef struct {
    ctk_requirement need;
    ctk_relations alternatives;
    const ctk_choice *wanted_by; /* NULL for one of the needs */
} clause;

/* What an earlier try found that a version must meet. */
typedef struct {
    ctk_relation relation;
    const ctk_package *origin; /* NULL for one of the needs */
} constraint;

typedef struct {
    CTK_VECTOR(clause) clauses;
    size_t next;
} queue;

typedef struct offer {
    const ctk_package *package;
    const char *version;
    struct offer *next;
} offer;

typedef struct {
    ctk_arena *arena;
    const ctk_resolver *rules;
    ctk_map offers; /* by the name that they provide; made on first use */
    CTK_VECTOR(constraint) learnt;
    ctk_packages excluded;
    ctk_packages suspects; /* after a failure: the packages without which it may not happen */
    int tries;
    bool restart;
    ctk_resolution result;
    /* A choice between packages waits, so that what is needed anyway can settle it. */
    queue plain;
    queue open;
} solver;

static const char *field(const solver *s, const ctk_package *package, const char *name)
{
    return ctk_stanza_field(s->arena, package->stanza, name);
}

static void add_offers(solver *s, ctk_map *offers, const ctk_package *package, const char *provides)
{
    ctk_relations relations = ctk_relations_parse(s->arena, provides, ",");
    CTK_EACH (relation, relations) {
        offer *entry = CTK_NEW(s->arena, offer);
        *entry = (offer){package, relation->version, ctk_map_get(offers, relation->name)};
        ctk_map_put(s->arena, offers, relation->name, entry);
    }
}

static bool is_allowed(const solver *s, const ctk_package *package)
{
    CTK_EACH (excluded, s->excluded)
        if (*excluded == package)
            return false;
    CTK_EACH (entry, s->learnt)
        if (ctk_equal(entry->relation.name, package->name) &&
            !ctk_relation_admits(&entry->relation, package->version))
            return false;
    return true;
}

static const ctk_package *highest(const solver *s, const ctk_relation *relation)
{
    const ctk_packages candidates = ctk_resolver_candidates(s->arena, s->rules, relation->name);
    CTK_EACH (package, candidates)
        if (ctk_relation_admits(relation, (*package)->version) && is_allowed(s, *package))
            return *package;
    return NULL;
}

static bool goes_before(const solver *s, const ctk_package *a, const ctk_package *b)
{
    int order =
        ctk_resolver_keeps(s->arena, s->rules, b) - ctk_resolver_keeps(s->arena, s->rules, a);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order < 0 : ctk_version_compare(a->version, b->version) > 0;
}

static const ctk_package *provider(solver *s, const ctk_relation *relation)
{
    if (!s->offers.count)
        CTK_EACH (index, s->rules->indexes)
            CTK_EACH (entry, (*index)->providers)
                add_offers(s, &s->offers, entry->package,
                           ctk_copy_n(s->arena, entry->provides.data, entry->provides.size));
    const ctk_package *best = NULL;
    for (const offer *entry = ctk_map_get(&s->offers, relation->name); entry; entry = entry->next)
        if (ctk_relation_admits(relation, entry->version) &&
            !ctk_map_get(&s->result.by_name, entry->package->name) &&
            is_allowed(s, entry->package) && (!best || goes_before(s, entry->package, best)))
            best = entry->package;
    return best;
}

static bool is_met(const solver *s, const ctk_relation *relation)
{
    const ctk_choice *choice = ctk_map_get(&s->result.by_name, relation->name);
    if (choice && ctk_relation_admits(relation, choice->version))
        return true;
    for (const offer *entry = ctk_map_get(&s->result.offered, relation->name); entry;
         entry = entry->next)
        if (ctk_relation_admits(relation, entry->version))
            return true;
    return false;
}

/* "libfoo1 depends on x (>= 2)" is how a need for a shared library is written, and the linker must
 * find that whatever its package's section. */
static bool is_library_need(const clause *c, const ctk_relation *relation)
{
    const char *user = c->wanted_by->package->name;
    return ctk_glob("lib*[0-9]*", user) && !ctk_ends_with(user, "-dev") &&
           ctk_equal(relation->comparison, ">=");
}

/* A project's CMake files name all that it installs, such as its programs and Python modules, and
 * find_package fails if one is missing. */
static bool is_sibling_of_dev(const solver *s, const clause *c, const ctk_relation *relation,
                              const ctk_package *package)
{
    const char *source = field(s, c->wanted_by->package, "Source");
    return ctk_ends_with(c->wanted_by->package->name, "-dev") &&
           (ctk_equal(relation->comparison, "=") || ctk_equal(source, package->name) ||
            (*source && ctk_equal(source, field(s, package, "Source"))));
}

static bool is_unused(const solver *s, const clause *c, const ctk_relation *relation,
                      const ctk_package *package)
{
    if (ctk_strings_match(s->rules->skip->names, package->name))
        return true;
    return !is_library_need(c, relation) &&
           !ctk_strings_match(s->rules->skip->used_in_any_section, package->name) &&
           (ctk_equal(field(s, package, "Essential"), "yes") ||
            ctk_strings_have(s->rules->skip->unused_sections,
                             ctk_path_name(field(s, package, "Section")))) &&
           !is_sibling_of_dev(s, c, relation, package);
}

static void enqueue(solver *s, ctk_requirement need, const ctk_choice *wanted_by)
{
    clause entry = {need, ctk_relations_parse(s->arena, need.text, "|"), wanted_by};
    if (!entry.alternatives.count)
        return;
    bool plain = entry.alternatives.count == 1 && highest(s, entry.alternatives.items);
    queue *line = plain ? &s->plain : &s->open;
    CTK_PUSH(s->arena, line->clauses, entry);
}

/* NVIDIA's libopencv-dev does not depend on libopencv, which has its libraries. */
static void enqueue_library(solver *s, const ctk_choice *choice, const char *why)
{
    const char *name = choice->package->name;
    if (!ctk_glob("lib*-dev", name))
        return;
    const ctk_relation library = {ctk_copy_n(s->arena, name, strlen(name) - strlen("-dev")), "=",
                                  choice->version};
    const char *text = ctk_format(s->arena, "%s (= %s)", library.name, library.version);
    if (highest(s, &library))
        enqueue(s, (ctk_requirement){text, why, NULL}, choice);
}

static void choose(solver *s, const ctk_package *package, const clause *c)
{
    const ctk_requirement *need = &c->need;
    ctk_choice *choice = CTK_NEW(s->arena, ctk_choice);
    *choice = (ctk_choice){package, package->version, need->why, need->component,
                           c->wanted_by ? c->wanted_by->package->name : NULL};
    CTK_PUSH(s->arena, s->result.choices, choice);
    ctk_map_put(s->arena, &s->result.by_name, package->name, choice);
    add_offers(s, &s->result.offered, package, field(s, package, "Provides"));
    if (need->component && !s->rules->skip)
        return;
    const char *why = ctk_format(s->arena, "needed by %s", package->name);
    const ctk_strings texts = ctk_package_depends(s->arena, package);
    CTK_EACH (text, texts)
        enqueue(s, (ctk_requirement){*text, why, NULL}, choice);
    enqueue_library(s, choice, why);
}

static bool fail_unmet(const solver *s, const clause *c, ctk_error *err)
{
    const char *name = c->alternatives.items->name;
    const ctk_strings versions = ctk_resolver_versions(s->arena, s->rules, name);
    if (!c->wanted_by && !versions.count) {
        ctk_strings names = {0};
        CTK_EACH (index, s->rules->indexes)
            ctk_strings_append(s->arena, &names, (*index)->names);
        ctk_fail_unknown(err, "package", name, names);
        snprintf(err->unknown_package, sizeof err->unknown_package, "%s", name);
        return ctk_context(err, "%s", c->need.why);
    }
    const ctk_choice *taken = ctk_map_get(&s->result.by_name, name);
    ctk_fail(err, CTK_USAGE, "no package meets '%s' (%s): the repositories have %s %s%s",
             ctk_trim(s->arena, c->need.text), c->need.why, versions.count ? name : "no",
             versions.count ? ctk_join(s->arena, versions, ", ") : name,
             taken ? ctk_format(s->arena, ", and %s is taken (%s)", taken->version, taken->why)
                   : "");
    return ctk_remedy(err, "add a repository that has it to a profile, such as the OS's -updates "
                           "suite, or ask for another version with --package NAME=VERSION");
}

/* A component's package gives way only in a conflict. Another release is no remedy for a dependency
 * that the repositories lack. */
static void find_suspects(solver *s, const clause *c)
{
    bool in_conflict = false;
    CTK_EACH (relation, c->alternatives)
        CTK_EACH (entry, s->learnt)
            in_conflict |= ctk_equal(entry->relation.name, relation->name);
    s->suspects = (ctk_packages){0};
    if (c->wanted_by && (in_conflict || !c->wanted_by->component))
        CTK_PUSH(s->arena, s->suspects, c->wanted_by->package);
    CTK_EACH (relation, c->alternatives)
        CTK_EACH (entry, s->learnt)
            if (entry->origin && ctk_equal(entry->relation.name, relation->name))
                CTK_PUSH(s->arena, s->suspects, entry->origin);
}

static bool settle(solver *s, const clause *c, ctk_error *err)
{
    bool may_skip = c->wanted_by && s->rules->skip;
    CTK_EACH (relation, c->alternatives)
        if (is_met(s, relation))
            return true;
    CTK_EACH (relation, c->alternatives) {
        if (may_skip && ctk_strings_match(s->rules->skip->provided, relation->name)) {
            CTK_PUSH(s->arena, s->result.provided,
                     {relation->name, c->need.why, c->wanted_by->component});
            return true;
        }
        if (may_skip && ctk_strings_match(s->rules->skip->names, relation->name))
            return true;
        const ctk_package *package = highest(s, relation);
        if (package && ctk_map_get(&s->result.by_name, package->name)) {
            CTK_PUSH(s->arena, s->learnt,
                     (constraint){*relation, c->wanted_by ? c->wanted_by->package : NULL});
            s->restart = true;
            return true;
        }
        package = package ? package : provider(s, relation);
        if (!package)
            continue;
        if (!may_skip || !is_unused(s, c, relation, package))
            choose(s, package, c);
        return true;
    }
    find_suspects(s, c);
    return fail_unmet(s, c, err);
}

static bool try_once(solver *s, ctk_requirements needs, ctk_error *err)
{
    s->result = (ctk_resolution){0};
    s->plain = s->open = (queue){0};
    s->restart = false;
    CTK_EACH (need, needs)
        enqueue(s, *need, NULL);
    while (!s->restart) {
        queue *line = s->plain.next < s->plain.clauses.count ? &s->plain : &s->open;
        if (line->next == line->clauses.count)
            break;
        const clause next = line->clauses.items[line->next++];
        if (!settle(s, &next, err))
            return false;
    }
    return true;
}

static bool settle_versions(solver *s, ctk_requirements needs, ctk_error *err)
{
    s->learnt.count = 0;
    /* A version that was asked for is never traded away. */
    CTK_EACH (need, needs) {
        ctk_relations asked = ctk_relations_parse(s->arena, need->text, "|");
        if (asked.count == 1 && asked.items->version)
            CTK_PUSH(s->arena, s->learnt, (constraint){*asked.items, NULL});
    }
    while (s->tries++ < MAX_TRIES) {
        if (!try_once(s, needs, err))
            return false;
        if (!s->restart)
            return true;
    }
    s->suspects = (ctk_packages){0};
    ctk_fail(err, CTK_USAGE, "the packages' versions did not settle in %d tries", MAX_TRIES);
    return ctk_remedy(err, "pin the main ones with --package NAME=VERSION");
}

/* Tries again without each suspect in turn. ERR keeps the first failure, which names the cause. */
static bool search(solver *s, ctk_requirements needs, ctk_error *err)
{
    if (settle_versions(s, needs, err))
        return true;
    const ctk_packages suspects = s->suspects;
    ctk_error *later = CTK_NEW(s->arena, ctk_error);
    CTK_EACH (suspect, suspects) {
        CTK_PUSH(s->arena, s->excluded, *suspect);
        if (search(s, needs, later))
            return true;
        s->excluded.count--;
    }
    return false;
}

bool ctk_resolve(ctk_arena *arena, const ctk_resolver *resolver, ctk_requirements needs,
                 ctk_resolution *resolution, ctk_error *err)
{
    solver s = {.arena = arena, .rules = resolver};
    if (!search(&s, needs, err))
        return false;
    *resolution = s.result;
    return true;
}
