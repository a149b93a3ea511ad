/* A program that only annotates. It records nothing until a tool is loaded into it:
 *
 *   PROF_TOOLS=./count_regions.so ./plugin_host
 */
#include <prof/prof.h>
#include <stdio.h>

/* NOLINTNEXTLINE(misc-no-recursion): nested regions are the point */
static int fibonacci(int n)
{
    PROF_SCOPE("fibonacci");
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(void)
{
    printf("fibonacci(20) = %d\n", fibonacci(20));
    return 0;
}
