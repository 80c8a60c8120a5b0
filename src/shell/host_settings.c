/* The user, the time zone and the certificates of this machine. Packages replace the files that
 * hold them, which a mount point does not allow, so each entry writes them into the layer. */
#include "internal.h"

#include "ctk/base/log.h"

#include <stdlib.h>
#include <sys/mount.h>

/* These two are also in the root's hook for update-ca-certificates. */
#define HOST_CERTIFICATES CTK_SHELL_RUN "/host-certificates.crt"
#define HEADING "# From the host\n"

void ctk_entry_read_host_settings(ctk_entry *entry)
{
    const char *const bundles[] = {getenv("CURL_CA_BUNDLE"), getenv("SSL_CERT_FILE"),
                                   CTK_CERTIFICATES};
    entry->time_zone = ctk_optional_bytes(entry->arena, "/etc/localtime");
    entry->certificates = "";
    for (size_t i = 0; i < CTK_COUNT(bundles) && !*entry->certificates; i++)
        entry->certificates = ctk_optional_text(entry->arena, bundles[i]);
    CTK_PUSH(entry->arena, entry->files, {HOST_CERTIFICATES, entry->certificates});
}

/* The user's line comes first, since a system account may have the same number. */
static ctk_bytes with_account(const ctk_entry *entry, const char *file, const char *rest)
{
    ctk_arena *arena = entry->arena;
    const char *name = ctk_format(arena, "%s:", entry->user), *members = "";
    const ctk_strings lines = ctk_split(arena, ctk_optional_text(arena, file), "\n");
    ctk_buffer others = {.arena = arena};
    CTK_EACH (line, lines)
        if (!ctk_starts_with(*line, name))
            ctk_buffer_format(&others, "%s\n", *line);
        else if (ctk_ends_with(rest, ":"))
            members = strrchr(*line, ':') + 1;
    return ctk_bytes_of(
        ctk_format(arena, "%sx:%s%s\n%s", name, rest, members, ctk_buffer_string(&others)));
}

static ctk_bytes with_certificates(const ctk_entry *entry, const char *file)
{
    const char *own = ctk_optional_text(entry->arena, file), *heading = strstr(own, HEADING);
    return ctk_bytes_of(ctk_format(entry->arena, "%.*s" HEADING "%s",
                                   (int)(heading ? (size_t)(heading - own) : strlen(own)), own,
                                   entry->certificates));
}

static void put(const ctk_entry *entry, const char *path, ctk_bytes content)
{
    const char *copy = ctk_format(entry->arena, CTK_SHELL_RUN "/.%s", ctk_path_name(path));
    const ctk_bytes now = ctk_optional_bytes(entry->arena, path);
    ctk_error err;
    if (!content.size || (now.size == content.size && !memcmp(now.data, content.data, now.size)))
        return;
    /* /etc/localtime may be a symlink to a zone, which must stay as it is. */
    if (entry->overlay && ctk_read_link(entry->arena, path))
        unlink(path);
    if (!ctk_write_file(entry->overlay ? path : copy, content, 0644, &err))
        ctk_warn("%s", err.cause);
    else if (!entry->overlay && mount(copy, path, NULL, MS_BIND, NULL) != 0)
        ctk_debug("the shell keeps its own %s: %s", path, strerror(errno));
}

void ctk_entry_put_host_settings(const ctk_entry *entry)
{
    ctk_arena *arena = entry->arena;
    const char *home = strpbrk(entry->shell_home, ":\n") ? "/" : entry->shell_home;
    put(entry, "/etc/passwd",
        with_account(entry, "/etc/passwd",
                     ctk_format(arena, "%u:%u::%s:/bin/bash", entry->uid, entry->gid, home)));
    put(entry, "/etc/group",
        with_account(entry, "/etc/group", ctk_format(arena, "%u:", entry->gid)));
    put(entry, CTK_CERTIFICATES, with_certificates(entry, CTK_CERTIFICATES));
    put(entry, "/etc/localtime", entry->time_zone);
}

const char *ctk_shell_without_host_settings(ctk_arena *arena, const char *upper, const char *path)
{
    const bool is_passwd = ctk_equal(path, "etc/passwd");
    const bool is_certificates = ctk_equal(path, &CTK_CERTIFICATES[1]);
    if (!is_passwd && !is_certificates && !ctk_equal(path, "etc/group"))
        return NULL;
    const char *text = ctk_optional_text(arena, ctk_path_join(arena, upper, path));
    const char *heading = strstr(text, HEADING), *others = strchr(text, '\n');
    if (is_certificates)
        return heading ? ctk_copy_n(arena, text, (size_t)(heading - text)) : text;
    const char *root = is_passwd ? "root:x:0:0:root:/root:/bin/bash\n" : "root:x:0:\n";
    return ctk_format(arena, "%s%s", ctk_starts_with(text, "root:") ? root : "",
                      others ? others + 1 : "");
}
