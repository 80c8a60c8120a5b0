/* The report of --timings. Each line of the dispatcher's log is "MICROSECONDS KIND PATH". */
#include "ctk/accel/runtime.h"

#include "ctk/base/fs.h"
#include "ctk/base/map.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SHOWN = 15
};

typedef struct {
    const char *program; /* "KIND PATH" */
    double seconds;
    unsigned runs;
} total;

static int longest_first(const void *a, const void *b)
{
    const double x = (*(total *const *)a)->seconds, y = (*(total *const *)b)->seconds;
    return (x < y) - (x > y);
}

void ctk_runtime_print_timings(const char *path)
{
    CTK_SCOPED_ARENA(arena);
    CTK_VECTOR(total *) totals = {0};
    ctk_map by_program = {0};
    const ctk_strings lines = ctk_split(&arena, ctk_optional_bytes(&arena, path).data, "\n");
    double all = 0, emulated = 0;
    CTK_EACH (line, lines) {
        if (!ctk_glob("[0-9]* * *", *line))
            continue;
        const char *program = strchr(*line, ' ') + 1;
        const double seconds = strtod(*line, NULL) / 1e6;
        total *sum = ctk_map_get(&by_program, program);
        if (!sum) {
            sum = CTK_NEW(&arena, total);
            ctk_map_put(&arena, &by_program, program, sum);
            CTK_PUSH(&arena, totals, sum);
        }
        *sum = (total){program, sum->seconds + seconds, sum->runs + 1};
        all += seconds;
        emulated += ctk_starts_with(program, "emulated ") ? seconds : 0;
    }
    CTK_SORT(totals, longest_first);
    fprintf(stderr, "CPU time: %.2f s, of which %.2f s was emulated\n%9s %6s  %-8s  %s\n", all,
            emulated, "seconds", "runs", "ran as", "program");
    for (size_t i = 0; i < totals.count && i < SHOWN; i++) {
        const total *sum = totals.items[i];
        const int kind = (int)strcspn(sum->program, " ");
        fprintf(stderr, "%9.2f %6u  %-8.*s  %s\n", sum->seconds, sum->runs, kind, sum->program,
                sum->program + kind + 1);
    }
}
