/* A program of which only a library needs MPI. */
int run(void);

int main(void)
{
    return run();
}
