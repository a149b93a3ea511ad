/* Built once for each FUNCTION, so that the libraries fit the same addresses. */
void FUNCTION(void);

void FUNCTION(void)
{
    for (volatile int spin = 0; spin < 300000; spin++)
        continue;
}
