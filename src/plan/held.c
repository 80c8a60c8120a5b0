/* Planning again while keeping the versions of an earlier plan, as far as the request allows. */
#include "planner.h"

#include "ctk/base/version.h"

#include <inttypes.h>

/* A lock has no label for a product, so this looks for the manifest that lists its archive. */
const char *ctk_plan_held_release(const ctk_planner *p, const ctk_component *component,
                                  const char *version)
{
    if (!p->held || !ctk_equal(p->held->cuda, p->target.cuda))
        return version;
    CTK_EACH (archive, p->held->archives) {
        if (!ctk_equal(archive->component, component->name) || !archive->version)
            continue;
        ctk_strings parts = ctk_split(p->arena, archive->version, ".");
        parts.count = parts.count < 3 ? parts.count : 3;
        const ctk_strings labels =
            CTK_ARGV(p->arena, ctk_join(p->arena, parts, "."), archive->version);
        CTK_EACH (label, labels) {
            ctk_manifest manifest;
            ctk_error absent;
            if (ctk_version_is_dotted(*label) && (!version || ctk_version_is_of(*label, version)) &&
                ctk_redist_read(p->catalog, component->product, *label, &manifest, &absent) &&
                strcasestr(manifest.text.data, archive->sha256.hex))
                return *label;
        }
    }
    return version;
}

typedef struct {
    ctk_arena *arena;
    const ctk_resolver *resolver;
    ctk_archives archives;     /* the held packages that these indexes could have listed */
    bool has_needed_by;        /* an older lockfile says that only in "why" */
    ctk_strings virtual_names; /* what they provide */
} holding;

static const char *field(const holding *h, const ctk_package *package, const char *name)
{
    return package ? ctk_stanza_field(h->arena, package->stanza, name) : "";
}

/* The listed package that is most like the archive: that very version, else the next one. */
static const ctk_package *nearest_listed(const holding *h, const ctk_archive *archive)
{
    const ctk_package *best = NULL;
    const ctk_packages candidates = ctk_resolver_candidates(h->arena, h->resolver, archive->name);
    CTK_EACH (package, candidates) {
        if (ctk_equal((*package)->version, archive->version))
            return *package;
        if (!best || ctk_version_compare((*package)->version, best->version) < 0)
            best = *package;
    }
    return best;
}

/* One of a newer version's dependencies, as the held version must have had it; NULL if it is new.
 */
static const char *held_dependency(const holding *h, const char *clause)
{
    const ctk_skip_policy *skip = h->resolver->skip;
    const ctk_relations alternatives = ctk_relations_parse(h->arena, clause, "|");
    CTK_EACH (relation, alternatives) {
        const ctk_archive *held = ctk_archive_named(h->archives, relation->name, NULL);
        if (held && (ctk_equal(relation->comparison, "=") || ctk_equal(relation->comparison, ">=")))
            return ctk_format(h->arena, "%s (%s %s)", held->name, relation->comparison,
                              held->version);
        if (held || ctk_strings_have(h->virtual_names, relation->name) ||
            (skip && ctk_strings_match(skip->provided, relation->name)))
            return relation->name;
    }
    return NULL;
}

static const char *held_dependencies(const holding *h, const ctk_archive *archive,
                                     const ctk_package *successor)
{
    ctk_strings found = {0};
    const ctk_strings clauses =
        successor ? ctk_package_depends(h->arena, successor) : (ctk_strings){0};
    CTK_EACH (clause, clauses) {
        const char *kept = held_dependency(h, *clause);
        if (kept)
            CTK_PUSH(h->arena, found, kept);
    }
    CTK_EACH (other, h->archives)
        if (ctk_equal(h->has_needed_by ? other->needed_by : ctk_after(other->why, "needed by "),
                      archive->name))
            CTK_PUSH(h->arena, found,
                     ctk_format(h->arena, "%s (>= %s)", other->name, other->version));
    ctk_strings_add_each_once(h->arena, &found, archive->omitted);
    return ctk_join(h->arena, found, ", ");
}

/* Most indexes list only the newest version, while the file is still in the pool or the cache. The
 * lock lacks its other fields, so they come from the version that replaced it. */
static const ctk_package_index *index_for(const holding *h, const ctk_archive *archive,
                                          const ctk_package *successor)
{
    const char *provides = field(h, successor, "Provides");
    if (successor)
        provides = ctk_replace(h->arena, provides, successor->version, archive->version);
    const char *stanza = ctk_format(
        h->arena,
        "Package: %s\nVersion: %s\nFilename: %s\nSize: %" PRIu64 "\nSHA256: %s\nDepends: %s\n"
        "Provides: %s\nReplaces: %s\nSource: %s\nSection: %s\nEssential: %s\nRecommends: %s\n",
        archive->name, archive->version, archive->path, archive->size, archive->sha256.hex,
        held_dependencies(h, archive, successor), provides,
        ctk_join(h->arena, archive->replaces, ", "), field(h, successor, "Source"),
        field(h, successor, "Section"), field(h, successor, "Essential"),
        ctk_join(h->arena, archive->related, ", "));
    return ctk_package_index_new(h->arena, ctk_bytes_of(stanza), archive->source, "",
                                 "the lockfile");
}

void ctk_plan_hold_packages(const ctk_planner *p, const char *role, ctk_resolver *resolver)
{
    /* The resolver as it is now, with only the real indexes. */
    const ctk_resolver listed = *resolver;
    holding h = {.arena = p->arena, .resolver = &listed};
    ctk_strings sources = {0};
    CTK_EACH (index, listed.indexes)
        CTK_PUSH(p->arena, sources, (*index)->source);
    CTK_EACH (archive, p->held->archives) {
        h.has_needed_by |= archive->needed_by != NULL;
        if (!ctk_equal(archive->role, role) || !ctk_strings_have(sources, archive->source) ||
            !archive->version || !ctk_ends_with(archive->path, ".deb") ||
            ctk_archive_named(h.archives, archive->name, NULL))
            continue;
        CTK_PUSH(p->arena, h.archives, *archive);
        ctk_map_put(p->arena, &resolver->held, archive->name, ctk_copy(p->arena, archive->version));
        const ctk_relations provided =
            ctk_relations_parse(p->arena, field(&h, nearest_listed(&h, archive), "Provides"), ",");
        CTK_EACH (relation, provided)
            CTK_PUSH(p->arena, h.virtual_names, relation->name);
    }
    /* Another host's packages have the same versions, and other files. */
    if (ctk_equal(role, "host") && !ctk_equal(p->held->host, p->target.host))
        return;
    CTK_EACH (archive, h.archives) {
        const ctk_package *nearest = nearest_listed(&h, archive);
        if (!nearest || !ctk_equal(nearest->version, archive->version))
            CTK_PUSH(p->arena, resolver->indexes, index_for(&h, archive, nearest));
    }
}
