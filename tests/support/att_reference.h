/* SPDX-License-Identifier: MIT */
/* The real thread traces of the reference data, as its manifest lists them. */
#pragma once

#include <kfdprof/decoder.h>

#include "tests/support/test.h"

struct att_sample {
	const char *name; /* such as "gfx950/mxfp4/se0.att" */
	const char *path;
	const char *folder;
	const char *code; /* a path, or NULL */
	const char *warnings;
	unsigned int se;
	uint64_t code_id, load_address;
	uint64_t waves, insts, unmapped, occupancy;
};

/* In the order of their folders, and then of their shader engines. They live until exit. */
const struct att_sample *att_samples(size_t *count);
const struct att_sample *att_sample_named(const char *name);

/* A decoder that has the sample's code. The caller releases both; *@code may be NULL. */
struct kfdprof_decoder *att_sample_decoder(const struct att_sample *sample,
					   const struct kfdprof_decoder_opts *opts,
					   struct kfdprof_code **code);
