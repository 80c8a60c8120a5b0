/* Prints its own environment, and then that of a child. */
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv, char **environment)
{
    while (*environment)
        puts(*environment++);
    fflush(stdout);
    return execlp("env", "env", NULL);
}
