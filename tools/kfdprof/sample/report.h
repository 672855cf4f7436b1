/* SPDX-License-Identifier: MIT */
#pragma once

#include "tools/kfdprof/sample/profile.h"

/* Prints the @rows hottest kernels, instructions and source lines. Reorders the profile for good.
 */
void print_report(struct profile *profile, size_t rows);
