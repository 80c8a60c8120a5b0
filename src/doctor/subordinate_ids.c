#include "ctk/doctor/doctor.h"

#include "ctk/base/fs.h"
#include "ctk/base/process.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

enum {
    NEEDED_IDS = 65535, /* up to the user "nobody" */
    FIRST_SUBORDINATE_ID = 100000
};

/* Each line of FILE is OWNER FIRST COUNT. Adds up the counts of the OWNERS, or of all if there are
 * none, and raises UNUSED above every range. */
static uint64_t count_ids(ctk_arena *arena, const char *file, ctk_strings owners, uint64_t *unused)
{
    const ctk_strings lines = ctk_split(arena, ctk_optional_text(arena, file), "\r\n");
    uint64_t total = 0, first, count;
    CTK_EACH (line, lines) {
        const ctk_strings fields = ctk_split(arena, *line, ": ");
        if (fields.count != 3 || !ctk_parse_u64(fields.items[1], &first) ||
            !ctk_parse_u64(fields.items[2], &count))
            continue;
        total += !owners.count || ctk_strings_have(owners, fields.items[0]) ? count : 0;
        *unused = first + count > *unused ? first + count : *unused;
    }
    return total;
}

bool ctk_check_subordinate_ids(ctk_error *err)
{
    CTK_SCOPED_ARENA(arena);
    uint64_t unused = FIRST_SUBORDINATE_ID, ignored = 0;
    if (count_ids(&arena, "/proc/self/uid_map", (ctk_strings){0}, &ignored) < NEEDED_IDS) {
        ctk_fail(err, CTK_FAILED, "this process's user namespace has too few IDs");
        return ctk_remedy(err, "run this outside the container or sandbox, or give it 65536 IDs");
    }
    if (geteuid() == 0)
        return true;
    const struct passwd *account = getpwuid(getuid());
    const char *number = ctk_format(&arena, "%u", getuid());
    const char *user = account ? account->pw_name : number;
    const ctk_strings owners = CTK_ARGV(&arena, user, number);
    const uint64_t users = count_ids(&arena, "/etc/subuid", owners, &unused);
    const uint64_t groups = count_ids(&arena, "/etc/subgid", owners, &unused);
    if (users < NEEDED_IDS || groups < NEEDED_IDS) {
        const char *range = ctk_format(&arena, "%" PRIu64 "-%" PRIu64, unused, unused + NEEDED_IDS);
        ctk_fail(err, CTK_FAILED, "/etc/subuid and /etc/subgid give %s too few subordinate IDs",
                 user);
        return ctk_remedy(err, "run `sudo usermod --add-subuids %s --add-subgids %s %s`", range,
                          range, ctk_quote_shell(&arena, user));
    }
    return ctk_need_program("newuidmap", "uidmap", err) &&
           ctk_need_program("newgidmap", "uidmap", err);
}
