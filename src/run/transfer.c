/* Sending files through a cache on the board. Each file is kept there as KEY/NAME, so that one
 * command can put many of them in a directory. The empty file KEY/KEY is made after it: a program
 * can give a file any content and modification time, but not an earlier change time. */
#include "ctk/archive/tar_writer.h"
#include "ctk/base/embedded.h"
#include "ctk/base/interrupt.h"
#include "internal.h"

#include <time.h>

enum {
    LONGEST_COMMAND = 60000,
    NAME_DIGITS = 8, /* a key begins with a hash of the name, which finds a file's older versions */
    LARGE_FILE = 1000 * 1000,
};

typedef struct {
    ctk_arena *arena;
    ctk_remote *board;
    const char *cache;    /* on the board */
    const char *incoming; /* this run's part of the cache */
    int64_t clock;        /* the board's */
    ctk_map cached;       /* by path in the cache: "CTIME MTIME SIZE" */
    ctk_map sent;         /* by key */
    const char *snapshot;
    ctk_tar_writer *tar;
    ctk_strings damaged;
    ctk_strings replaced; /* the beginnings of the keys of the large files that are sent */
} sender;

/* A script that handles many files with few processes. */
typedef struct {
    ctk_arena *arena;
    CTK_VECTOR(ctk_buffer) lines;
    ctk_map open; /* by command: the index of the line that takes its next word */
} batch;

static void add_word(batch *b, const char *command, const char *word)
{
    size_t *line = ctk_map_get(&b->open, command);
    if (!line || b->lines.items[*line].size > LONGEST_COMMAND) {
        line = CTK_NEW(b->arena, size_t);
        *line = b->lines.count;
        ctk_map_put(b->arena, &b->open, command, line);
        CTK_PUSH(b->arena, b->lines, {.arena = b->arena});
        ctk_buffer_text(&b->lines.items[*line], command);
    }
    ctk_buffer_format(&b->lines.items[*line], " %s", word);
}

static void add_batch(ctk_buffer *script, const batch *b)
{
    CTK_EACH (line, b->lines)
        ctk_buffer_format(script, "%s\n", line->data);
}

static bool is_cached_kind(const ctk_board_file *file)
{
    return file->kind == CTK_PUT_FILE || file->kind == CTK_PUT_LIBRARY;
}

static mode_t mode_of(const ctk_board_file *file)
{
    return file->origin ? (file->status.st_mode & ACCESSPERMS) | S_IRUSR : 0555;
}

static const char *key_of(ctk_arena *arena, const ctk_board_file *file)
{
    const char *name = ctk_path_name(file->path);
    const ctk_digest of_name = ctk_hash_bytes(ctk_bytes_of(name));
    const ctk_digest of_all = ctk_hash_bytes(
        ctk_bytes_of(ctk_format(arena, "%s:%o:%s", file->sha256, mode_of(file), name)));
    return ctk_format(arena, "%.*s%.24s", NAME_DIGITS, of_name.hex, of_all.hex);
}

static const char *cached_path(ctk_arena *arena, const ctk_board_file *file)
{
    return ctk_path_join(arena, key_of(arena, file), ctk_path_name(file->path));
}

static bool hash(const sender *s, ctk_board_file *file, const char *path, ctk_error *err)
{
    ctk_digest digest;
    uint64_t size;
    if (!ctk_interrupt_check(err) || !ctk_hash_file(path, &digest, &size, err))
        return false;
    file->sha256 = ctk_copy(s->board->arena, digest.hex);
    file->status.st_size = (off_t)size;
    return true;
}

/* After a failure to read FILE: leaves it out if it is shared and another test has removed it. */
static bool forget_if_gone(const sender *s, ctk_board_file *file, const ctk_error *err)
{
    if (!file->shared || err->number != ENOENT)
        return false;
    *file = (ctk_board_file){.path = ctk_path_parent(s->board->arena, file->path)};
    return true;
}

/* The touch keeps a file from being evicted. */
static bool ask_cache(sender *s, ctk_error *err)
{
    batch questions = {.arena = s->arena};
    CTK_EACH (file, s->board->files) {
        if (is_cached_kind(file) && !file->sha256 && !hash(s, file, file->source, err) &&
            !forget_if_gone(s, file, err))
            return false;
        if (!is_cached_kind(file))
            continue;
        const char *key = key_of(s->arena, file);
        add_word(&questions, "touch -c", key);
        add_word(&questions, "LC_ALL=C stat --printf '%n\\0%.9Z %Y %s\\0'",
                 ctk_format(s->arena, "%s %s/%s %s", key, key, key,
                            ctk_quote_shell(s->arena, cached_path(s->arena, file))));
    }
    ctk_buffer script = {.arena = s->arena};
    ctk_strings records = {0};
    ctk_buffer_format(&script, "cd %s || exit 0\n", ctk_quote_shell(s->arena, s->cache));
    add_batch(&script, &questions);
    ctk_buffer_text(&script, "exit 0\n");
    if (!ctk_board_list(s->board, script.data, &records, err))
        return false;
    for (size_t i = 0; i + 1 < records.count; i += 2)
        ctk_map_put(s->arena, &s->cached, records.items[i],
                    ctk_copy(s->arena, records.items[i + 1]));
    return true;
}

/* The size tells a file that a power cut left incomplete. */
static bool board_has(const sender *s, const ctk_board_file *file)
{
    const char *key = key_of(s->arena, file);
    const char *seal = ctk_map_get(&s->cached, ctk_path_join(s->arena, key, key));
    const char *entry = ctk_map_get(&s->cached, cached_path(s->arena, file));
    const char *as_sent =
        ctk_format(s->arena, " %d %jd", CTK_FIXED_MTIME, (intmax_t)file->status.st_size);
    return ctk_map_get(&s->sent, key) ||
           (seal && entry && ctk_ends_with(entry, as_sent) &&
            ctk_board_parse_time(entry) <= ctk_board_parse_time(seal));
}

/* ctest writes its log in the build directory while tests are sent, so a copy is what goes. */
static bool take_snapshot(const sender *s, ctk_board_file *file, ctk_error *err)
{
    const char *earlier = file->sha256;
    unlink(s->snapshot);
    if (!ctk_copy_file(file->source, s->snapshot, 0600, err) || !hash(s, file, s->snapshot, err))
        return false;
    if (file->shared || ctk_equal(file->sha256, earlier))
        return true;
    ctk_fail(err, CTK_FAILED, "%s changed while it was being sent", file->source);
    return ctk_remedy(err, "run the command again once nothing is writing it");
}

static bool pack_file(sender *s, ctk_board_file *file, ctk_error *err)
{
    if (file->origin && !board_has(s, file) && !take_snapshot(s, file, err))
        return forget_if_gone(s, file, err);
    if (board_has(s, file))
        return true;
    const char *key = key_of(s->arena, file);
    CTK_SCOPED_FD fd = ctk_open(file->origin ? s->snapshot : file->source, O_RDONLY, 0);
    ctk_map_add(s->arena, &s->sent, key);
    if (ctk_map_get(&s->cached, key))
        CTK_PUSH(s->arena, s->damaged, key);
    if (file->status.st_size > LARGE_FILE)
        ctk_strings_add_once(s->arena, &s->replaced, ctk_copy_n(s->arena, key, NAME_DIGITS));
    return ctk_tar_writer_add_file(
               s->tar, ctk_path_join(s->arena, "files", cached_path(s->arena, file)), mode_of(file),
               file->status.st_size, (ctk_open_file){fd, file->source}, err) &&
           ctk_tar_writer_add(s->tar, ctk_format(s->arena, "files/%s/%s", key, key), S_IFREG | 0400,
                              NULL, ctk_bytes_of(""), err);
}

/* A board with no battery can be years behind, and what it writes must still be the newest. */
static int64_t time_shift(const sender *s)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t newest = s->clock;
    CTK_EACH (file, s->board->files) {
        const int64_t time = ctk_nanoseconds(file->status.st_mtim);
        if (file->origin && is_cached_kind(file) && time > newest && time <= ctk_nanoseconds(now))
            newest = time;
    }
    return s->clock - newest;
}

static const char *touch_command(const sender *s, const ctk_board_file *file)
{
    const int64_t time = ctk_nanoseconds(file->status.st_mtim) + s->board->time_shift;
    const struct timespec distance = ctk_timespec(time < 0 ? -time : time);
    return ctk_format(s->arena, "touch -d @%s%jd.%09ld", time < 0 ? "-" : "",
                      (intmax_t)distance.tv_sec, distance.tv_nsec);
}

static const char *on_board(const sender *s, const char *path)
{
    return ctk_format(s->arena, "\"$to\"/%s", ctk_quote_shell(s->arena, path));
}

static void add_layout(const sender *s, ctk_buffer *script)
{
    ctk_arena *arena = s->arena;
    batch directories = {.arena = arena}, files = {.arena = arena}, times = {.arena = arena};
    ctk_buffer symlinks = {.arena = arena};
    ctk_map seen = {0};
    for (size_t i = s->board->files.count; i-- > 0;) {
        const ctk_board_file *file = &s->board->files.items[i];
        const char *path = on_board(s, file->path);
        const char *directory = file->kind == CTK_PUT_DIRECTORY
                                    ? path
                                    : on_board(s, ctk_path_parent(arena, file->path));
        if (ctk_map_add(arena, &seen, directory))
            add_word(&directories, "mkdir -p", directory);
        if (!ctk_map_add(arena, &seen, path))
            continue;
        if (file->kind == CTK_PUT_FIFO)
            add_word(&files, "mkfifo", path);
        if (file->kind == CTK_PUT_SYMLINK)
            ctk_buffer_format(&symlinks, "ln -sfn -- %s %s\n", ctk_quote_shell(arena, file->source),
                              path);
        if (!is_cached_kind(file))
            continue;
        add_word(
            &files,
            ctk_format(arena, "%s -t %s", file->kind == CTK_PUT_FILE ? "cp -p" : "ln -s",
                       directory),
            ctk_format(arena, "\"$PWD\"/%s", ctk_quote_shell(arena, cached_path(arena, file))));
        if (file->origin)
            add_word(&times, touch_command(s, file), path);
    }
    add_batch(script, &directories);
    add_batch(script, &files);
    add_batch(script, &times);
    ctk_buffer_text(script, ctk_buffer_string(&symlinks));
}

static const char *install_script(const sender *s)
{
    ctk_buffer script = {.arena = s->arena};
    ctk_buffer_format(&script, "to=%s incoming=%s damaged='%s' replaced='%s'\n%s",
                      ctk_quote_shell(s->arena, s->board->directory),
                      ctk_quote_shell(s->arena, s->incoming), ctk_join(s->arena, s->damaged, " "),
                      ctk_join(s->arena, s->replaced, " "),
                      ctk_embedded("src/run/board/install.sh")->data);
    add_layout(s, &script);
    ctk_buffer_text(&script, "cd \"$to\"\nfor top in work " CTK_MIRROR "; do\n"
                             "  [ ! -d $top ] || find $top -printf 'B" CTK_LISTING_FORMAT "'\n"
                             "done >jobs/before\n: >jobs/ready\n");
    return script.data;
}

static bool write_chunk(void *open_file, ctk_bytes chunk, ctk_error *err)
{
    return ctk_interrupt_check(err) &&
           (ctk_sink_file(open_file, chunk, err) ||
            ctk_remedy(err, "set TMPDIR to a directory with more free space"));
}

static bool add_text(const sender *s, const char *name, const char *text, ctk_error *err)
{
    return ctk_tar_writer_add(s->tar, name, S_IFREG | 0600, NULL, ctk_bytes_of(text), err);
}

static bool pack(sender *s, const char *archive, ctk_error *err)
{
    CTK_SCOPED_FD fd = open(archive, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    ctk_open_file output = {fd, archive};
    CTK_SCOPED_ARENA(writing);
    if (fd < 0)
        return ctk_fail_errno(err, "cannot write %s", archive);
    if (!ctk_tar_writer_open(&writing, archive, write_chunk, &output, &s->tar, err))
        return false;
    CTK_EACH (file, s->board->files)
        if (file->kind == CTK_PUT_TEXT ? !add_text(s, file->path, file->source, err)
                                       : is_cached_kind(file) && !pack_file(s, file, err))
            return false;
    s->board->time_shift = time_shift(s);
    if (!add_text(s, "install", install_script(s), err) || !ctk_tar_writer_finish(s->tar, err))
        return false;
    ctk_debug("sending %zu files in %jd bytes; %s has the others in %s", s->sent.count,
              (intmax_t)lseek(fd, 0, SEEK_CUR), s->board->destination, s->cache);
    return true;
}

static bool fail_to_copy(const sender *s, const char *cause, ctk_error *err)
{
    ctk_fail(err, CTK_FAILED, "cannot copy the programs to %s: %s", s->board->destination,
             cause ? ctk_trim(s->arena, cause) : "mktemp failed");
    return ctk_remedy(err,
                      "the board needs tar, and free space in its $TMPDIR or /tmp and in %s, "
                      "which may be removed",
                      s->cache ? s->cache : "its cache");
}

static bool make_directory(sender *s, ctk_error *err)
{
    ctk_remote *board = s->board;
    if (!ctk_ssh_ask(board, ctk_embedded("src/run/board/keeper.sh")->data, err))
        return false;
    const char *clock = ctk_board_fact(board, "clock");
    board->directory = ctk_board_fact(board, "directory");
    board->home = ctk_board_fact(board, "home");
    s->cache = ctk_board_fact(board, "cache");
    s->incoming = ctk_board_fact(board, "incoming");
    s->clock = ctk_board_parse_time(clock ? clock : "");
    return (board->directory && board->home && s->cache && s->incoming) ||
           fail_to_copy(s, ctk_board_fact(board, "refusal"), err);
}

bool ctk_board_transfer(ctk_remote *board, const char *scratch, ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    sender s = {&arena, board, .snapshot = ctk_path_join(&arena, scratch, "snapshot")};
    const char *archive = ctk_path_join(&arena, scratch, "payload.tar");
    if (!make_directory(&s, err) || !ask_cache(&s, err) || !pack(&s, archive, err))
        return false;
    const char *incoming = ctk_quote_shell(&arena, s.incoming);
    const char *unpack =
        ctk_format(&arena, "tar -xpof - -C %s && sh %s/install", incoming, incoming);
    ctk_outcome outcome;
    return ctk_board_pipe(board, unpack, archive, NULL, &outcome, err) &&
           (outcome.status == 0 || fail_to_copy(&s, outcome.errors.data, err));
}
