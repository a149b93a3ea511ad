/* The loaded object, program or shared library, that an address lies in. */
#ifndef PROF_BASE_MODULE_H
#define PROF_BASE_MODULE_H

/* Keeps it loaded from now on, whatever dlclose is called. Takes the loader's lock. */
void prof_pin_module(const void *address);

#endif
