/* Making a bundle: built beside its destination, checked, and only then given its name. */
#include "bundler.h"

#include "ctk/audit/check.h"
#include "ctk/base/log.h"
#include "ctk/base/stage.h"

static bool add_list(ctk_bundler *self, ctk_error *err)
{
    ctk_arena *arena = self->arena;
    const ctk_bundle *bundle = self->bundle;
    ctk_strings files = {0}, symlinks = {0};
    ctk_parts_sort(&self->parts);
    CTK_EACH (part, self->parts.list) {
        ctk_strings *list = S_ISLNK((*part)->mode) ? &symlinks : &files;
        if (!S_ISDIR((*part)->mode))
            CTK_PUSH(arena, *list, (*part)->path);
    }
    cJSON *list = ctk_json_new_object(arena);
    ctk_json_add_u64(list, "format", 1);
    if (bundle->name)
        ctk_json_add_string(list, "name", bundle->name);
    if (bundle->version)
        ctk_json_add_string(list, "version", bundle->version);
    ctk_json_add_string(list, "cuda", self->audit->target->cuda);
    ctk_json_add_string(list, "os", self->audit->target->os);
    ctk_json_add_strings(list, "files", files);
    if (symlinks.count)
        ctk_json_add_strings(list, "symlinks", symlinks);
    ctk_json_add_strings(list, "left_to_board", bundle->left_to_board);
    ctk_part part = {
        .path = CTK_BUNDLE_FILE, .mode = S_IFREG | 0644, .text = ctk_json_text(arena, list)};
    return ctk_parts_add(arena, &self->parts, part, err);
}

static bool write_parts(ctk_bundler *self, ctk_parts *parts, const char *directory,
                        const char *shown_as, ctk_error *err)
{
    if (!ctk_parts_write(self, parts, directory, err))
        return false;
    CTK_EACH (each, parts->list) {
        const ctk_part *part = *each;
        if (part->source && !S_ISDIR(part->mode))
            CTK_PUSH(self->arena, self->bundle->items,
                     {ctk_path_join(self->arena, shown_as, part->path), part->source, part->why,
                      part->written.size, part->reason == CTK_PART_INSTALLED,
                      part->written.sha256});
    }
    return true;
}

/* Sets the bundle's "written" to whether it may be published. */
static bool write_and_check(ctk_bundler *self, const char *directory, ctk_error *err)
{
    ctk_bundle *bundle = self->bundle;
    const char *name = bundle->location ? bundle->location : self->request->output;
    if (!add_list(self, err) || !write_parts(self, &self->parts, directory, "", err) ||
        !ctk_audit_directory(self->audit, directory, name, err))
        return false;
    ctk_audit_note_limits(self->audit);
    bundle->written =
        self->request->despite_faults || !ctk_report_count(&bundle->report, CTK_SEVERITY_ERROR);
    /* Files may have come while this run copied, or waited for another. */
    return !bundle->written || self->request->temporary || ctk_bundle_check_destination(self, err);
}

static bool make_directory(ctk_bundler *self, ctk_error *err)
{
    CTK_SCOPED_ARENA(scratch);
    const char *output = self->request->output;
    ctk_stage *stage;
    if (self->request->temporary)
        return write_and_check(self, ctk_absolute_path(self->arena, output), err);
    ctk_bundle_note_hosts(self);
    return ctk_stage_begin(&scratch, output, &stage, err) &&
           write_and_check(self, ctk_copy(self->arena, stage->path), err) &&
           (!self->bundle->written || ctk_stage_publish(stage, err));
}

/* Beside the output where there is one, since TMPDIR is often too small for CUDA's libraries. The
 * stage is never published, but the next run clears one that was left by a kill. */
static bool make_work_directory(ctk_arena *arena, const char *output, const char **path,
                                ctk_error *err)
{
    ctk_stage *stage;
    if (ctk_equal(output, "-"))
        return ctk_temporary_directory(arena, path, err);
    if (!ctk_stage_begin(arena, ctk_format(arena, "%s.ctk-files", ctk_absolute_path(arena, output)),
                         &stage, err))
        return false;
    *path = stage->path;
    return true;
}

/* Whoever can read a package or an image can read all of its files. */
static bool protect_output(const ctk_bundler *self, ctk_error *err)
{
    const char *output = self->request->output;
    CTK_EACH (part, self->parts.list) {
        if (!(*part)->is_private)
            continue;
        ctk_note("private files, such as %s, stay private and will belong to root", (*part)->path);
        umask(S_IRWXG | S_IRWXO); /* the output is the last file that the command makes */
        return ctk_equal(output, "-") || !ctk_is_file(output) ||
               chmod(output, S_IRUSR | S_IWUSR) == 0 ||
               ctk_fail_errno(err, "cannot make %s private", output);
    }
    return true;
}

static bool make_file(ctk_bundler *self, ctk_error *err)
{
    CTK_SCOPED_ARENA(scratch);
    const bool is_image = self->request->format == CTK_BUNDLE_OCI;
    const char *work;
    if (!make_work_directory(&scratch, self->request->output, &work, err))
        return false;
    work = ctk_absolute_path(self->arena, work);
    const char *root = ctk_path_join(self->arena, work, "root");
    const char *directory = ctk_path_join(self->arena, root, self->bundle->location + 1);
    if (!is_image)
        ctk_bundle_find_depends(self);
    else if (!ctk_bundle_choose_system(self, work, err) ||
             !write_parts(self, &self->system, root, "/", err))
        return false;
    if (!write_and_check(self, directory, err))
        return false;
    if (!self->bundle->written)
        return true;
    return protect_output(self, err) &&
           (is_image ? ctk_bundle_write_image(self, directory, root, err)
                     : ctk_bundle_write_deb(self, directory, work, err));
}

bool ctk_bundle_make(ctk_arena *arena, const ctk_tree *tree, const ctk_bundle_request *request,
                     ctk_bundle *bundle, ctk_error *err)
{
    ctk_audit audit = ctk_audit_open(arena, tree, &bundle->report);
    ctk_bundler self = {arena, &audit, request, bundle, .data = ctk_data(arena, "bundle")};
    ctk_audit_add_layer(&audit);
    if (!ctk_record_load(arena, tree->root, &self.record, err) ||
        (audit.layer &&
         !ctk_layer_view_record(arena, audit.layer, &self.record, &self.layer_packages, err)) ||
        !ctk_bundle_choose(&self, err) || !ctk_bundle_prepare_python(&self, err) ||
        !ctk_bundle_name(&self, err) || !ctk_bundle_check_destination(&self, err) ||
        !ctk_bundle_relocate(&self, err) ||
        !ctk_parts_add_licenses(&self, &self.parts, "share/licenses", err))
        return false;
    ctk_bundle_choose_run_paths(&self);
    return request->format == CTK_BUNDLE_DIRECTORY ? make_directory(&self, err)
                                                   : make_file(&self, err);
}
