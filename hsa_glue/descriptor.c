// SPDX-License-Identifier: MIT
#include "hsa_glue/descriptor.h"

#include "common/util.h"

#define PROPERTY_WAVE32 BIT(10)

enum accumulators {
	NO_ACCUMULATORS,
	OWN_FILE,    /* as many as there are ordinary registers */
	SHARED_FILE, /* they follow the ordinary registers, from ACCUM_OFFSET on */
};

/* A row holds from its target up to the next row's. */
static const struct register_file {
	uint32_t first_target;
	uint8_t vgpr_granule[2]; /* wave64, wave32 */
	uint8_t fixed_sgprs;
	enum accumulators accumulators;
} register_files[] = {
	{ 0, { 4, 4 }, 0, NO_ACCUMULATORS },	    { 90008, { 4, 4 }, 0, OWN_FILE },
	{ 90009, { 4, 4 }, 0, NO_ACCUMULATORS },    { 90010, { 8, 8 }, 0, SHARED_FILE },
	{ 90011, { 4, 4 }, 0, NO_ACCUMULATORS },    { 90400, { 8, 8 }, 0, SHARED_FILE },
	{ 100000, { 4, 8 }, 128, NO_ACCUMULATORS }, { 120500, { 8, 16 }, 128, NO_ACCUMULATORS },
};

void kh_descriptor_resources(const struct kh_descriptor *descriptor, uint32_t target,
			     struct kfdprof_hsa_kernel *kernel)
{
	const struct register_file *file = &register_files[ARRAY_SIZE(register_files) - 1];
	bool wave32 = descriptor->properties & PROPERTY_WAVE32;
	uint32_t vgprs;

	while (file->first_target > target)
		file--;
	vgprs = (bit_field(descriptor->rsrc1, 5, 0) + 1) * file->vgpr_granule[wave32];

	kernel->wave_size = wave32 ? 32 : 64;
	kernel->sgpr_count = file->fixed_sgprs ?: (bit_field(descriptor->rsrc1, 9, 6) / 2 + 1) * 16;
	kernel->vgpr_count = vgprs;
	kernel->accum_vgpr_count = file->accumulators == OWN_FILE ? vgprs : 0;
	if (file->accumulators == SHARED_FILE) {
		kernel->vgpr_count = MIN((bit_field(descriptor->rsrc3, 5, 0) + 1) * 4, vgprs);
		kernel->accum_vgpr_count = vgprs - kernel->vgpr_count;
	}
}
