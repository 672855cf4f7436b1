// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/id.h"

#include "common/api.h"

static const struct {
	const char *name;
	unsigned int shift, bits;
} fields[KFDPROF_DIM_COUNT] = {
	[KFDPROF_DIM_XCC] = { "xcc", 34, 6 },
	[KFDPROF_DIM_AID] = { "aid", 30, 4 },
	[KFDPROF_DIM_INSTANCE] = { "instance", 16, 14 },
	[KFDPROF_DIM_SE] = { "se", 10, 6 },
	[KFDPROF_DIM_SA] = { "sa", 6, 4 },
	[KFDPROF_DIM_WGP] = { "wgp", 0, 6 },
};

const char *kfdprof_dim_name(enum kfdprof_dim dim)
{
	return (unsigned int)dim < KFDPROF_DIM_COUNT ? fields[dim].name : NULL;
}

uint64_t kp_place_mask(uint32_t dims)
{
	uint64_t mask = 0;

	for (unsigned int dim = 0; dim < KFDPROF_DIM_COUNT; dim++)
		if (dims & BIT(dim))
			mask |= low_bits(fields[dim].bits) << fields[dim].shift;
	return mask;
}

int kfdprof_instance_encode(uint32_t counter, const struct kfdprof_coords *coords,
			    uint64_t *instance, struct kfdprof_error *error)
{
	uint64_t id = (uint64_t)counter << KP_PLACE_BITS;

	if (counter > KFDPROF_COUNTER_ID_MAX)
		return failure(error, -E2BIG, "counter id %u does not fit an instance id", counter);
	for (unsigned int dim = 0; dim < KFDPROF_DIM_COUNT; dim++) {
		if (coords->index[dim] >> fields[dim].bits)
			return failure(error, -E2BIG,
				       "%s %u does not fit an instance id, which has room for %u",
				       fields[dim].name, coords->index[dim],
				       1U << fields[dim].bits);
		id |= (uint64_t)coords->index[dim] << fields[dim].shift;
	}
	*instance = id;
	return 0;
}

uint32_t kfdprof_instance_decode(uint64_t instance, struct kfdprof_coords *coords)
{
	for (unsigned int dim = 0; coords && dim < KFDPROF_DIM_COUNT; dim++)
		coords->index[dim] = instance >> fields[dim].shift & low_bits(fields[dim].bits);
	return instance >> KP_PLACE_BITS;
}
