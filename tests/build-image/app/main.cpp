#include <cstdio>
#include <zlib.h>

int main()
{
    std::puts(zlibVersion());
}
