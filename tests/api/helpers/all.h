/* What every test of the public API includes. */
#ifndef TESTS_API_ALL_H
#define TESTS_API_ALL_H

#include "stores.h"
#include "support/check.h"
#include "support/fields.h"
#include "support/gate.h"
#include "support/listener.h"
#include "support/process.h"
#include "support/random.h"
#include "support/scratch.h"
#include "support/tally.h"
#include "support/trace.h"
#include "support/warnings.h"

#include <errno.h>
#include <prof/prof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#endif
