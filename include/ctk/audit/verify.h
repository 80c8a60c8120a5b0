/* Verifies a tree's files against their recorded checksums, and checks its binaries. */
#ifndef CTK_AUDIT_VERIFY_H
#define CTK_AUDIT_VERIFY_H

#include "ctk/audit/findings.h"
#include "ctk/tree/record.h"
#include "ctk/tree/tree.h"

/* Rehashes every file. Findings name files relative to the tree. Fails only where the tree or its
 * record cannot be read. */
bool ctk_verify(ctk_arena *arena, const ctk_tree *tree, ctk_report *report, ctk_error *err);
/* Warns of what the sysroot that has just been assembled at PATH lacks. */
bool ctk_warn_of_gaps(ctk_arena *arena, const char *path, ctk_record record, ctk_error *err);

#endif
