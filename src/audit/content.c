/* What can be said of a file without loading it. */
#include "check_steps.h"

static void check_interpreter(ctk_audit *audit, const char *path, const ctk_binary *binary)
{
    const char *usual =
        ctk_json_string(ctk_json_get(audit->facts.data, "interpreters"), audit->target->arch);
    if (!binary->interpreter || (!audit->in_image && ctk_equal(binary->interpreter, usual)))
        return;
    const char *real = ctk_follow_in(audit->arena, audit->sysroot, binary->interpreter);
    if (*binary->interpreter == '/' && real && ctk_is_file(real))
        return;
    if (audit->in_image)
        ctk_audit_find(audit, CTK_FINDING_WRONG_INTERPRETER, path,
                       "build the image on a base that has the program's C library",
                       "asks for the interpreter %s, which the image lacks", binary->interpreter);
    else
        ctk_audit_find(audit, CTK_FINDING_WRONG_INTERPRETER, path,
                       "link it with the tree's gcc, without --dynamic-linker",
                       "asks for the interpreter %s, but the target's is %s", binary->interpreter,
                       usual);
}

static void check_archive(ctk_audit *audit, const char *path, const ctk_binary *archive,
                          bool nvidia)
{
    CTK_EACH (member, archive->members) {
        const char *name = ctk_format(audit->arena, "%s(%s)", path, member->member);
        if (ctk_audit_machine(audit, name, member, audit->target->arch) && !nvidia)
            ctk_audit_device_code(audit, name, member, false);
    }
}

static void check_linked(ctk_audit *audit, const char *path, const char *real,
                         const ctk_binary *binary, bool nvidia)
{
    struct stat status;
    if (binary->type == CTK_BINARY_PROGRAM)
        check_interpreter(audit, path, binary);
    /* Some libraries can also be run, and need not be. */
    if (binary->type == CTK_BINARY_PROGRAM && !ctk_glob("*.so", real) &&
        !ctk_glob("*.so.*", ctk_path_name(real)) && stat(real, &status) == 0 &&
        !(status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        ctk_audit_find(audit, CTK_FINDING_NOT_EXECUTABLE, path,
                       "run `chmod +x` on it, and install or copy it in a way that keeps modes",
                       "is a program, but is not executable (its mode is %04o)",
                       (unsigned)(status.st_mode & ALLPERMS));
    ctk_audit_page_size(audit, path, binary);
    if (!nvidia && !ctk_path_is_inside(real, audit->tree->root))
        ctk_audit_scan_instructions(audit, ctk_audit_inspect(audit, real), binary);
}

bool ctk_check_content(ctk_audit *audit, const char *path, const char *real)
{
    const ctk_binary *plain = ctk_audit_binary(audit, real);
    struct stat status;
    if (plain->type == CTK_BINARY_NONE && stat(real, &status) == 0 && status.st_size == 0 &&
        (ctk_glob("lib*.so*", ctk_path_name(path)) || ctk_ends_with(path, ".so") ||
         ((status.st_mode & S_IXUSR) && ctk_glob("*/bin/*", path))))
        ctk_audit_find(audit, CTK_FINDING_DAMAGED_FILE, path, "copy or build it again", "is empty");
    if (plain->type == CTK_BINARY_NONE)
        return false;
    audit->report->binaries++;
    if (!ctk_audit_machine(audit, path, plain, audit->target->arch))
        return false;
    if (ctk_audit_is_stub(audit, real)) {
        ctk_audit_find(audit, CTK_FINDING_STUB_LIBRARY, path,
                       "do not ship it: the target has the real library, or `ctk-sysroot bundle` "
                       "adds it",
                       "is a stub of %s, which can only be linked against", plain->soname);
        return false;
    }
    if (ctk_binary_is_linked(plain) && ctk_audit_defines(audit, real, "ctk_sysroot_stand_in"))
        ctk_audit_find(audit, CTK_FINDING_STUB_LIBRARY, path,
                       "do not ship it: link to the real library's name, and give auditwheel "
                       "`--exclude libcuda.so.1`",
                       "is ctk-sysroot's stand-in for the GPU driver, which never reaches a GPU");
    const char *name = plain->soname ? plain->soname : ctk_path_name(real);
    bool nvidia = ctk_audit_component(&audit->facts, name) || ctk_audit_is_driver(audit, name);
    ctk_binary binary;
    ctk_error err;
    /* NVIDIA's libraries keep other things beside fat binaries, which does not make them corrupt.
     */
    if (!ctk_binary_read(audit->arena, real, CTK_READ_DEVICE_CODE, &binary, &err) ||
        (nvidia && binary.type == CTK_BINARY_DAMAGED))
        binary = *plain;
    if (!ctk_audit_machine(audit, path, &binary, audit->target->arch))
        return false;
    if (binary.type == CTK_BINARY_THIN_ARCHIVE)
        ctk_audit_find(audit, CTK_FINDING_NOT_CHECKED, path, "check the objects that it names",
                       "is a thin archive, which holds no code");
    if (binary.no_sections)
        ctk_audit_find(audit, CTK_FINDING_NOT_CHECKED, path,
                       "check it before its section table is stripped",
                       "has no section table, so its device code was not checked");
    if (ctk_binary_is_linked(&binary))
        check_linked(audit, path, real, &binary, nvidia);
    check_archive(audit, path, &binary, nvidia);
    ctk_audit_device_code(audit, path, &binary, nvidia);
    return ctk_binary_is_linked(&binary);
}
