/* SPDX-License-Identifier: MIT */
/*
 * Where a counter value comes from. A counter id names a counter on every GPU alike; an instance
 * id adds the place within a GPU. Neither says which GPU: that is passed alongside.
 */
#ifndef KFDPROF_COUNTER_ID_H
#define KFDPROF_COUNTER_ID_H

#include <stdint.h>

#include <kfdprof/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The dimensions of a counter, with the number of indices that an instance id has room for. */
enum kfdprof_dim {
	KFDPROF_DIM_XCC,      /* 64 */
	KFDPROF_DIM_AID,      /* 16 */
	KFDPROF_DIM_INSTANCE, /* 16,384 */
	KFDPROF_DIM_SE,	      /* 64, within the XCC */
	KFDPROF_DIM_SA,	      /* 16 */
	KFDPROF_DIM_WGP,      /* 64 */
	KFDPROF_DIM_COUNT,
};

/** kfdprof_dim_name() - "xcc", "aid", "instance", "se", "sa" or "wgp"; NULL if unknown */
const char *kfdprof_dim_name(enum kfdprof_dim dim);

/** One place. The index in a dimension that the counter lacks is 0. */
struct kfdprof_coords {
	uint16_t index[KFDPROF_DIM_COUNT];
};

/** The places of a counter's values, in the values' order. Harvested units are simply left out. */
struct kfdprof_shape {
	uint32_t dims;	/* 1 << enum kfdprof_dim for each dimension that the counter has */
	uint32_t count; /* at least 1 */
	const struct kfdprof_coords *coords;
	/* How many of the values are the zeros of absent units that cannot be told from the rest.
	 */
	uint32_t padding;
};

#define KFDPROF_PADDING_UNKNOWN UINT32_MAX

#define KFDPROF_COUNTER_ID_MAX 0xffffff

/**
 * kfdprof_instance_encode() - pack a counter id and a place into 64 bits
 *
 * Return: 0; -E2BIG if the id or an index does not fit.
 */
int kfdprof_instance_encode(uint32_t counter, const struct kfdprof_coords *coords,
			    uint64_t *instance, struct kfdprof_error *error);

/** kfdprof_instance_decode() - returns the counter id, and fills @coords unless that is NULL */
uint32_t kfdprof_instance_decode(uint64_t instance, struct kfdprof_coords *coords);

#ifdef __cplusplus
}
#endif
#endif
