/* SPDX-License-Identifier: MIT */
/* Properties that the decode of any bytes must have. */
#pragma once

#include <kfdprof/decoder.h>

/*
 * Decodes @rounds mutations of a trace: truncated, with bits flipped, and with stretches dropped,
 * repeated or overwritten. Fails unless each decode is consistent, and the same in any pieces.
 */
void assert_survives_mutation(const uint8_t *trace, size_t size, const struct kfdprof_code *code,
			      uint64_t seed, unsigned int rounds);
