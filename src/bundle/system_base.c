/* What the base image has already. */
#include "system.h"

#include "ctk/image/base_image.h"

enum {
    MAX_LIBRARY_SIZE = 32 << 20
};

ctk_strings ctk_system_directories(const builder *self, const char *key)
{
    const ctk_target *target = self->audit->target;
    ctk_strings directories = ctk_json_strings(self->arena, self->data, key);
    CTK_EACH (directory, directories)
        *directory = ctk_replace(self->arena,
                                 ctk_replace(self->arena, *directory, "{triplet}", target->triplet),
                                 "{target}", target->target_dir);
    return directories;
}

const char *ctk_system_base_variable(const builder *self, const char *name)
{
    const char *start = ctk_format(self->arena, "%s=", name);
    CTK_EACH (variable, self->base_environment)
        if (ctk_starts_with(*variable, start))
            return *variable + strlen(start);
    return "";
}

const char *ctk_system_in_base(const builder *self, const char *path)
{
    const char *real = ctk_follow_in(self->arena, self->base, path);
    return real && access(real, F_OK) == 0 ? real : NULL;
}

/* A base may have many gigabytes, of which only the symbol versions of its libraries matter. */
static bool is_small_library(struct archive_entry *entry)
{
    return archive_entry_size(entry) <= MAX_LIBRARY_SIZE &&
           ctk_glob("*.so*", ctk_path_name(archive_entry_pathname(entry)));
}

bool ctk_system_read_base(builder *self, const char *work, ctk_error *err)
{
    const char *typed = self->bundler->request->base;
    ctk_base_image base;
    if (!typed)
        return true;
    self->base = ctk_path_join(self->arena, work, "base");
    if (!ctk_base_image_open(self->arena, typed, ctk_debian_architecture(self->audit->target->arch),
                             &base, err) ||
        !ctk_base_image_unpack(&base, self->base, is_small_library, err))
        return false;
    self->base_environment =
        ctk_json_strings(self->arena, ctk_json_get(base.config, "config"), "Env");
    self->base_directories =
        ctk_split(self->arena, ctk_system_base_variable(self, "LD_LIBRARY_PATH"), ":");
    ctk_strings_add_each_once(self->arena, &self->base_directories, self->default_directories);
    if (ctk_system_in_base(self, "etc/ld.so.cache"))
        ctk_strings_add_each_once(self->arena, &self->base_directories,
                                  ctk_system_directories(self, "cached_directories"));
    return true;
}

static bool is_usable(const builder *self, const char *file)
{
    const ctk_binary *binary =
        file && ctk_is_file(file) ? ctk_audit_binary(self->audit, file) : NULL;
    return binary && (binary->type != CTK_BINARY_LIBRARY ||
                      ctk_equal(binary->machine, self->audit->target->arch));
}

const char *ctk_system_base_library(const builder *self, const char *name, const char *path)
{
    const char *on_board = path ? ctk_audit_board_path(self->audit, path) : NULL;
    const char *file = on_board ? ctk_system_in_base(self, on_board) : NULL;
    CTK_EACH (directory, self->base_directories)
        if (!is_usable(self, file))
            file = ctk_system_in_base(self, ctk_path_join(self->arena, *directory, name));
    return is_usable(self, file) ? file : NULL;
}

void ctk_system_check_base_versions(const builder *self, const char *user, const ctk_binary *binary,
                                    const char *name, const char *file)
{
    const ctk_strings lacking =
        ctk_lacking_versions(self->arena, binary, name, ctk_audit_binary(self->audit, file));
    if (lacking.count)
        ctk_audit_find(self->audit, CTK_FINDING_MISSING_VERSION, user,
                       "use a base with the tree's OS release, or a tree for the base's",
                       "needs %s from %s, which the base image lacks",
                       ctk_join(self->arena, lacking, ", "), name);
}
