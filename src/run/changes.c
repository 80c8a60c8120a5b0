/* Finding and fetching what changed on a board, into the scratch directory. A file has changed if
 * its line in a listing has, so the board's clock decides nothing. */
#include "ctk/archive/members.h"
#include "internal.h"

#include <time.h>

static const char *shell_words(ctk_arena *arena, ctk_strings list)
{
    ctk_buffer words = {.arena = arena};
    CTK_EACH (word, list)
        ctk_buffer_format(&words, " %s", ctk_quote_shell(arena, *word));
    return ctk_buffer_string(&words);
}

/* What is written beside or above a shared directory lands in the mirror, where it is found. */
static bool needs_watching(const ctk_remote *board, const char *path)
{
    ctk_arena *arena = board->arena;
    CTK_EACH (root, board->roots)
        if (ctk_path_is_inside(path, *root) || ctk_path_is_inside(*root, path))
            return false;
    return path[1] && !ctk_strings_match(CTK_ARGV(arena, "/dev/*", "/proc/*", "/run/*", "/sys/*"),
                                         ctk_format(arena, "%s/", path));
}

/* A result at a path such as /var/reports would stay on the board unnoticed. A word can be a path,
 * or hold some: --output=FILE, -oFILE, xml:FILE. Nothing is sent or replaced because of these. */
static void watch_paths(const ctk_remote *board, ctk_strings words, ctk_strings *watched)
{
    ctk_arena *arena = board->arena;
    const char *here = ctk_absolute_path(arena, ".");
    CTK_EACH (word, words) {
        ctk_strings pieces = ctk_split(arena, *word, "=,:; \t\n\"'<>");
        CTK_PUSH(arena, pieces, *word);
        CTK_PUSH(arena, pieces, *word + strcspn(*word, "/"));
        CTK_EACH (piece, pieces) {
            const char *path = **piece == '/' ? *piece : ctk_path_join(arena, here, *piece);
            path = ctk_format(arena, "/%s", ctk_path_normal(arena, path, NULL));
            if (needs_watching(board, path))
                ctk_strings_add_once(arena, watched, path);
        }
    }
}

/* A record's first letter is one of those in ctk_changes_list. A symlink's access time shows that
 * it was followed. */
static const char *listing_script(const ctk_remote *board, ctk_strings paths)
{
    ctk_arena *arena = board->arena;
    ctk_strings watched = {0};
    if (board->roots.count) {
        watch_paths(board, board->request.argv, &watched);
        watch_paths(board, board->request.environment, &watched);
    }
    return ctk_format(
        arena,
        "cat jobs/before jobs/*.facts\n"
        "find jobs/ready -printf 'S%%T@\\0'; printf 'E%%s\\0' \"$(date +%%s.%%N)\"\n"
        "for name in %s; do\n"
        "  [ -z \"$(find \"$name\" -maxdepth 0 -anewer jobs/ready)\" ] || [ -e \"$name\" ] ||\n"
        "    printf 'L%%s\\0' \"$name\"\n"
        "done\n"
        "for name in %s %s; do\n"
        "  [ ! -e \"$name\" ] && [ ! -L \"$name\" ] ||\n"
        "    find \"$name\" -printf 'A%s' || exit\n"
        "done\n"
        "for name in %s; do\n"
        "  find -H \"$name\" \"$name\".* -xdev -type d \\( -name '.*' -o -name 'ctk-sysroot[.-]*' "
        "\\) -prune \\\n"
        "    -o -type f -writable -cnewer jobs/ready -printf 'A%s' 2>/dev/null || :\n"
        "done\n",
        shell_words(arena, board->leaving), CTK_MIRROR, shell_words(arena, paths),
        CTK_LISTING_FORMAT, shell_words(arena, watched), CTK_LISTING_FORMAT);
}

typedef struct {
    ctk_map before;
    ctk_map mount_points;
    int64_t start, end; /* by the board's clock */
    int64_t now;        /* the end by ours */
} listing;

/* The times of new files keep their distances, and end now. Others go back to what they were. */
static void add_entry(const ctk_remote *board, const listing *list, const char *record,
                      ctk_file_changes *changes)
{
    const char *name = strchr(record, '|');
    if (!name++ || ctk_map_get(&changes->present, name))
        return;
    const char *before = ctk_map_get(&list->before, name);
    ctk_map_put(board->arena, &changes->present, name, ctk_copy_n(board->arena, record, 1));
    if (ctk_equal(before, record) || (before && *before == 'd' && *record == 'd') ||
        ctk_map_get(&list->mount_points, name))
        return;
    const int64_t time = ctk_board_parse_time(record + 1);
    CTK_PUSH(board->arena, changes->changed,
             {name, .time = time >= list->start ? time + (list->now - list->end)
                                                : time - board->time_shift});
}

static bool fail_refused(const ctk_remote *board, const char *root, ctk_error *err)
{
    ctk_fail(err, CTK_FAILED,
             "%s has a %s of its own, and gives the program no mount namespace to hide it",
             board->destination, root);
    return ctk_remedy(err, "rename it on the board, or allow user namespaces there");
}

bool ctk_changes_list(const ctk_remote *board, ctk_strings paths, ctk_file_changes *changes,
                      ctk_error *err)
{
    ctk_arena *arena = board->arena;
    ctk_strings records = {0};
    if (!ctk_board_list(board, listing_script(board, paths), &records, err))
        return false;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    listing list = {.now = ctk_nanoseconds(now)};
    CTK_EACH (record, records) {
        const char kind = **record, *text = *record + 1;
        if (kind == 'B' && strchr(text, '|'))
            ctk_map_put(arena, &list.before, strchr(text, '|') + 1, ctk_copy(arena, text));
        else if (kind == 'M')
            ctk_map_add(arena, &list.mount_points, text);
        else if (kind == 'R')
            return fail_refused(board, text, err);
        else if (kind == 'S')
            list.start = ctk_board_parse_time(text);
        else if (kind == 'E')
            list.end = ctk_board_parse_time(text);
        else if (kind == 'L' && ctk_starts_with(text, CTK_MIRROR))
            CTK_PUSH(arena, changes->followed, text + strlen(CTK_MIRROR));
        else if (kind == 'A')
            add_entry(board, &list, text, changes);
    }
    return true;
}

static bool extract(const ctk_remote *board, struct archive *archive, struct archive_entry *entry,
                    ctk_file_change *change, ctk_error *err)
{
    if (archive_entry_symlink(entry)) {
        /* With no namespace, the program saw our paths below the mirror. */
        const char *mirror = ctk_format(board->arena, "%s/" CTK_MIRROR "/", board->directory);
        const char *target = ctk_copy(board->arena, archive_entry_symlink(entry));
        change->source = target + (ctk_starts_with(target, mirror) ? strlen(mirror) - 1 : 0);
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
        /* No name from the board reaches the disk here. */
        const char *path =
            ctk_format(board->arena, "%s/result.%d", board->scratch, archive_file_count(archive));
        if (!ctk_archive_save(archive, path, 0, err) ||
            !ctk_hash_file(path, &change->digest, NULL, err))
            return false;
        change->source = path;
    }
    change->mode = archive_entry_mode(entry);
    return true;
}

static bool extract_all(const ctk_remote *board, const char *file, const ctk_map *wanted,
                        ctk_error *err)
{
    char head[CTK_ARCHIVE_BLOCK];
    CTK_SCOPED_FD fd = open(file, O_RDONLY | O_CLOEXEC);
    const ssize_t size = read(fd, head, sizeof head);
    const char *mark =
        memmem(head, size > 0 ? (size_t)size : 0, CTK_ANSWER_MARK, sizeof CTK_ANSWER_MARK);
    CTK_SCOPED_ARENA(arena);
    struct archive *archive = ctk_archive_new(&arena);
    struct archive_entry *entry;
    unlink(file);
    archive_read_support_format_tar(archive);
    archive_read_support_format_empty(archive);
    if (!mark || lseek(fd, mark - head + (off_t)sizeof CTK_ANSWER_MARK, SEEK_SET) < 0)
        return ctk_fail(err, CTK_FAILED, "%s sent no files back", board->destination);
    if (archive_read_open_fd(archive, fd, CTK_ARCHIVE_BLOCK) != ARCHIVE_OK)
        return ctk_archive_fail(archive, err);
    while (ctk_archive_next(archive, &entry, err)) {
        if (!entry)
            return true;
        const char *name = archive_entry_pathname(entry);
        if (!name)
            return ctk_archive_fail(archive, err);
        ctk_file_change *change =
            ctk_map_get(wanted, ctk_copy_n(&arena, name, strlen(name) - ctk_ends_with(name, "/")));
        if (!change)
            return ctk_fail(err, CTK_FAILED, "%s sent '%s', which was not asked for",
                            board->destination, name);
        if (!extract(board, archive, entry, change, err))
            return false;
    }
    return false;
}

bool ctk_changes_fetch(const ctk_remote *board, ctk_file_changes *changes, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    const char *list = ctk_path_join(&arena, board->scratch, "results");
    const char *archive = ctk_path_join(&arena, board->scratch, "results.tar");
    const char *command =
        ctk_format(&arena,
                   "cd %s && printf '" CTK_ANSWER_MARK "\\0' && tar -cPf - --null "
                   "--no-unquote --no-recursion --hard-dereference -T -",
                   ctk_quote_shell(&arena, board->directory));
    ctk_buffer names = {.arena = &arena};
    ctk_map wanted = {0};
    ctk_outcome outcome;
    if (!changes->changed.count)
        return true;
    CTK_EACH (change, changes->changed) {
        ctk_buffer_add(&names, change->name, strlen(change->name) + 1);
        ctk_map_put(&arena, &wanted, change->name, change);
    }
    if (!ctk_write_file(list, ctk_buffer_bytes(&names), 0600, err) ||
        !ctk_board_pipe(board, command, list, archive, &outcome, err))
        return false;
    const bool is_read = extract_all(board, archive, &wanted, err);
    return (is_read && outcome.status == 0) ||
           ctk_fail(err, CTK_FAILED, "cannot copy all the files back from %s: %s",
                    board->destination,
                    is_read ? ctk_trim(&arena, outcome.errors.data) : err->cause);
}
