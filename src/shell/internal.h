/* One entry into a shell.
 *
 * This process makes a user and mount namespace, and mounts the writable layer and a private
 * binfmt_misc there. bubblewrap then builds the root, and this process joins it and becomes the
 * command. Nothing stands between the caller and the command, so signals and the status need no
 * forwarding. */
#ifndef CTK_SHELL_INTERNAL_H
#define CTK_SHELL_INTERNAL_H

#include "ctk/base/process.h"
#include "ctk/catalog/shell_rules.h"
#include "ctk/shell/enter.h"
#include "ctk/shell/namespace.h"
#include "ctk/shell/qemu.h"

#include <sys/stat.h>

#define CTK_SHELL_RUN "/run/ctk-sysroot"
/* The user's own home may be the directory that holds the project, which takes no writes. */
#define CTK_SHELL_HOME "/run/ctk-sysroot/home"
/* From there, the way to the user's own. */
#define CTK_TO_USERS_HOME "../users-home/"
#define CTK_LAYER_REMEDY                                                                           \
    "check the tree with `ctk-sysroot verify`; --list-layer shows what was changed in the shell, " \
    "and --reset-layer undoes it"
#define CTK_CERTIFICATES "/etc/ssl/certs/ca-certificates.crt"

/* A read-only file that exists only in one entry. */
typedef struct {
    const char *path;
    const char *text;
} ctk_entry_file;

typedef struct {
    const char *source;
    const char *destination;
    bool writable;
} ctk_bind;

/* A directory of this machine that the shell must not change, under any name. */
typedef struct {
    const char *path;
    struct stat status;
    const char *device; /* as in the mount table, or NULL */
    const char *in_file_system;
    bool is_tree;
} ctk_protected;

typedef struct {
    ctk_arena *arena;
    const ctk_tree *tree;
    const ctk_shell_options *options;
    bool cross;
    ctk_qemu qemu;
    const char *locked_root; /* TREE/shell */
    const char *directory;   /* the current one */
    const char *project;
    const char *home;       /* the user's, on this machine */
    const char *shell_home; /* $HOME inside */
    const char *user;
    uid_t uid;
    gid_t gid;
    bool home_is_shared;
    CTK_VECTOR(ctk_bind) binds;
    CTK_VECTOR(ctk_entry_file) files;
    CTK_VECTOR(ctk_protected) protected;
    ctk_strings read_only;      /* where a write was meant for this machine */
    ctk_strings still_writable; /* the board's own directories in those */
    ctk_strings environment;
    const char *certificates; /* this machine's */
    ctk_bytes time_zone;
    bool is_pure;         /* false for a lockfile from before the root was purely the target's */
    const char *assembly; /* changes whenever the tree is assembled */
    const char *layer;    /* NULL where none can be made; inside the root, by a descriptor */
    int lock;             /* the layer's */
    int tree_lock;        /* keeps the tree from being replaced */
    int lifeline;         /* keeps the server of host builds running */
    bool is_new_tree;     /* the layer was last used with another assembly, or never */
    const char *overlay;  /* the root with the layer over it; NULL where that cannot be mounted */
    const char *emulator; /* the directory of its library, or NULL */
    const char *runtime;  /* what becomes CTK_SHELL_RUN; NULL unless cross */
    const char *stubs;    /* the directory to lay over the root, or NULL */
    bool has_binfmt;      /* a private one, with the dispatcher in it */
} ctk_entry;

/* environment.c. Sets the user, the environment and the binds. */
bool ctk_entry_read_host(ctk_entry *entry, ctk_error *err);

/* sharing.c. Sets the current directory, and binds the project and what --bind names. */
bool ctk_entry_share_directories(ctk_entry *entry, ctk_error *err);
/* Puts what is bound below the user's home in the shell's too. Call it once the layer is open. */
void ctk_entry_complete_binds(ctk_entry *entry);
bool ctk_entry_is_shared(const ctk_entry *entry, const char *path);
/* Is it /tmp or /var/tmp, where programs must be able to write? */
bool ctk_is_temporary(const char *path);
/* Binds a file or directory read-only, if this machine has it. */
void ctk_entry_lend(ctk_entry *entry, const char *path);
/* Shares, read-only, the files that the VALUE of a setting names. */
void ctk_entry_lend_paths(ctk_entry *entry, const char *value);
/* Would a mount at PATH hide files of the board? */
bool ctk_entry_would_hide(const ctk_entry *entry, const char *path);

/* apt.c. The first runs on this machine, and the second inside the root. */
bool ctk_entry_find_apt_sources(ctk_entry *entry, ctk_error *err);
bool ctk_entry_explain_missing_apt(const ctk_entry *entry, ctk_error *err);

/* host_settings.c. Likewise. */
void ctk_entry_read_host_settings(ctk_entry *entry);
void ctk_entry_put_host_settings(const ctk_entry *entry);

/* configure.c. Runs inside the root, as user 0. */
bool ctk_entry_configure(const ctk_entry *entry, ctk_error *err);

/* setup.c. Runs inside the root, as the user. */
bool ctk_entry_run_setup(const ctk_entry *entry, ctk_error *err);

/* pip.c */
void ctk_entry_add_pip_settings(ctk_entry *entry);

/* layer.c. Other entries wait from here until this one has become its command. */
bool ctk_entry_open_layer(ctk_entry *entry, ctk_error *err);
/* layer_find.c */
const char *ctk_shell_home(void);
const char *ctk_layer_path(const ctk_entry *entry, const char *name);
/* layer_lock.c. The keeper of another entry that has the layer mounted: -1 for none, 0 if its
 * process cannot be seen from here. */
pid_t ctk_layer_user(int lock);
bool ctk_layer_mark_in_use(const ctk_entry *entry, ctk_error *err);
/* For the keeper. The last one to release the layer removes that mark. */
void ctk_layer_hold(const ctk_entry *entry);
void ctk_layer_release(const ctk_entry *entry);

/* build_stamp.c */
bool ctk_entry_keep_build_stamp(ctk_entry *entry, ctk_error *err);

/* protect.c. The first runs on this machine, and the others inside the root. */
bool ctk_entry_plan_protection(ctk_entry *entry, ctk_error *err);
bool ctk_entry_protect_kernel(const ctk_entry *entry, ctk_error *err);
bool ctk_entry_protect(const ctk_entry *entry, ctk_error *err);

/* emulator.c. Without --emulate-gpu, the emulator only answers the builds that ask for the GPU. */
bool ctk_entry_find_emulator(ctk_entry *entry, ctk_error *err);

/* namespace.c. Also mounts the overlay where it can. */
bool ctk_entry_make_namespaces(ctk_entry *entry, ctk_error *err);
/* binfmt.c. Inside the root: sets QEMU_CPU for the QEMU that the kernel starts. Without a private
 * binfmt_misc, fails if the machine's own cannot run the target's programs. */
bool ctk_entry_check_qemu(const ctk_entry *entry, ctk_error *err);

/* programs.c. Serves host builds on demand, from outside the namespaces. The shell works without.
 */
void ctk_entry_start_server(ctk_entry *entry);
/* Call it in the new namespaces, before the overlay is mounted. */
bool ctk_entry_prepare_programs(ctk_entry *entry, ctk_error *err);
/* For a root that has no overlay to hold them. */
bool ctk_entry_mount_stubs(const ctk_entry *entry, ctk_error *err);
/* Runs the command, prints --timings and exits. Returns only if it cannot be started. */
void ctk_entry_run_timed(const ctk_entry *entry, ctk_process process);

/* keeper.c. Starts the process that lives as long as the command and its children do. */
bool ctk_entry_start_keeper(const ctk_entry *entry, int *channel, ctk_error *err);
/* From here on, the uname system call gives the target's architecture. */
void ctk_entry_redirect_uname(int channel);

/* ownership.c. From here on, changing an owner or a user succeeds and does nothing. */
void ctk_entry_ignore_owners(const ctk_entry *entry);

/* sandbox.c. Has bubblewrap build the root, and moves this process into it. */
bool ctk_entry_join_sandbox(ctk_entry *entry, ctk_error *err);

#endif
