/* The board is no part of buildah's cache key. So a note names the board of each image that was
 * built here, and buildah may reuse only what is newer than every other Arm image. */
#include "internal.h"

#include "ctk/base/version.h"

#include <stdlib.h>
#include <time.h>

static const char *board_of(const ctk_build *build)
{
    if (!build->board)
        return build->options->no_board ? "none" : "the image's";
    return ctk_json_text(build->arena, ctk_profile_tree_keys(build->arena, build->board->data));
}

static const char *note_of(const ctk_build *build, const char *id)
{
    return ctk_format(build->arena, "the board of the image %s", id);
}

const char *ctk_build_list_images(const ctk_build *build)
{
    const ctk_strings question = CTK_ARGV(build->arena, "images", "--all", "--noheading",
                                          "--format", "{{.ID}} {{.CreatedAtRaw.UnixNano}}");
    const char *images;
    return ctk_buildah_ask(build, question, &images, &(ctk_error){0}) ? images : NULL;
}

static bool is_harmless(const ctk_build *build, const char *id)
{
    static const char not_arm[] = "not Arm";
    const char *board = ctk_store_recall(build->store, note_of(build, id)), *architecture;
    if (board)
        return ctk_equal(board, board_of(build)) || ctk_equal(board, not_arm);
    const ctk_strings question =
        CTK_ARGV(build->arena, "inspect", "--type=image", "--format={{.OCIv1.Architecture}}", id);
    if (!ctk_buildah_ask(build, question, &architecture, &(ctk_error){0}) ||
        ctk_equal(architecture, "arm64"))
        return false;
    ctk_store_remember(build->store, note_of(build, id), not_arm);
    return true;
}

static const char *limit_to_after(const ctk_build *build, const char *nanoseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const long long age = now.tv_sec * 1000000000LL + now.tv_nsec - strtoll(nanoseconds, NULL, 10);
    return age > 0 && ctk_version_within(build->version, "1.27", NULL)
               ? ctk_format(build->arena, "--cache-ttl=%lldns", age)
               : "--no-cache";
}

void ctk_build_limit_cache(const ctk_build *build, const char *images, ctk_strings *command)
{
    if (!images) {
        CTK_PUSH(build->arena, *command, "--no-cache");
        return;
    }
    const ctk_strings words = ctk_split(build->arena, images, " \n");
    size_t i = 0;
    while (i + 1 < words.count && is_harmless(build, words.items[i]))
        i += 2;
    if (i + 1 < words.count)
        CTK_PUSH(build->arena, *command, limit_to_after(build, words.items[i + 1]));
}

void ctk_build_record_steps(const ctk_build *build, const char *images)
{
    const char *now = ctk_build_list_images(build);
    if (!images || !now)
        return;
    const ctk_strings words = ctk_split(build->arena, now, " \n");
    for (size_t i = 0; i < words.count; i += 2) {
        const char *note = note_of(build, words.items[i]), *board = board_of(build);
        /* Another build may have run meanwhile. */
        const char *other = ctk_store_recall(build->store, note);
        if (!strstr(images, words.items[i]))
            ctk_store_remember(build->store, note,
                               !other || ctk_equal(other, board) ? board : "unknown");
    }
}
