// SPDX-License-Identifier: MIT
#include "libkfdprof/counters/expr/shape.h"

#include "common/api.h"

/* A place and a position in a list share one sortable number. */
#define POSITION_BITS 20
#define MAX_VALUES BIT(POSITION_BITS)

static int compare_numbers(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void sort_numbers(uint64_t *numbers, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		if (numbers[i] < numbers[i - 1]) {
			qsort(numbers, count, sizeof(*numbers), compare_numbers);
			return;
		}
	}
}

/* The coordinates of @outline are not used: they follow from @places. */
static int intern(struct kp_shapes *shapes, struct kfdprof_shape outline, const uint64_t *places,
		  const struct kp_shape **out)
{
	struct kp_shape new = { .public = outline, .places = places, .next = shapes->first };
	uint32_t count = outline.count;
	struct kfdprof_coords *coords;

	for (*out = shapes->first; *out; *out = (*out)->next)
		if ((*out)->public.dims == outline.dims &&
		    (*out)->public.padding == outline.padding && kp_shapes_agree(*out, &new))
			return 0;
	new.places = kp_pool_copy(shapes->pool, places, count * sizeof(*places));
	new.public.coords = coords = kp_pool_alloc(shapes->pool, count * sizeof(*coords));
	*out = kp_pool_copy(shapes->pool, &new, sizeof(new));
	if (!new.places || !coords || !*out)
		return no_memory(shapes->error);
	for (uint32_t i = 0; i < count; i++)
		kfdprof_instance_decode(places[i], &coords[i]);
	shapes->first = *out;
	return 0;
}

static int import_new(struct kp_shapes *shapes, const struct kfdprof_shape *given,
		      const struct kp_shape **out)
{
	uint32_t dims = given->coords ? given->dims : BIT(KFDPROF_DIM_INSTANCE);
	struct kfdprof_shape outline = { dims, given->count, .padding = given->padding };
	auto_free uint64_t *places = malloc(given->count * sizeof(*places));
	uint64_t foreign = ~kp_place_mask(dims);
	int err = places ? 0 : no_memory(shapes->error);

	for (uint32_t i = 0; !err && i < given->count; i++) {
		struct kfdprof_coords flat = { .index[KFDPROF_DIM_INSTANCE] = i };

		err = kfdprof_instance_encode(0, given->coords ? &given->coords[i] : &flat,
					      &places[i], shapes->error);
		if (!err && places[i] & foreign)
			err = failure(shapes->error, -EINVAL,
				      "a shape has an index in a dimension that it lacks");
	}
	err = err ?: intern(shapes, outline, places, out);
	if (err)
		return err;
	sort_numbers(places, given->count);
	for (uint32_t i = 1; i < given->count; i++)
		if (places[i] == places[i - 1])
			return failure(shapes->error, -EINVAL, "a shape has the same place twice");
	return 0;
}

int kp_shape_import(struct kp_shapes *shapes, const struct kfdprof_shape *given,
		    const struct kp_shape **out)
{
	if (!given->count || given->count > MAX_VALUES)
		return failure(shapes->error, given->count ? -E2BIG : -EINVAL,
			       "a shape has %u values; it may have 1 to %u", given->count,
			       (unsigned int)MAX_VALUES);
	/* The events of a block all have one shape. */
	for (*out = shapes->first; given->coords && *out; *out = (*out)->next) {
		const struct kfdprof_shape *known = &(*out)->public;

		if (known->dims == given->dims && known->count == given->count &&
		    known->padding == given->padding &&
		    !memcmp(known->coords, given->coords, given->count * sizeof(*given->coords)))
			return 0;
	}
	return import_new(shapes, given, out);
}

/* Takes the values whose places equal @wanted under @filter, and groups them without @dims. */
static int regroup(struct kp_shapes *shapes, const struct kp_shape *from, uint32_t dims,
		   uint64_t filter, uint64_t wanted, struct kp_regrouping *out)
{
	uint32_t total = from->public.count, kept = 0, count = 0;
	auto_free uint64_t *keys = malloc(total * sizeof(*keys));
	uint32_t *members = kp_pool_alloc(shapes->pool, total * sizeof(*members));
	uint32_t *ends = kp_pool_alloc(shapes->pool, total * sizeof(*ends));
	struct kfdprof_shape outline = { .dims = from->public.dims & ~dims };
	uint64_t remaining = ~kp_place_mask(dims);

	out->groups = kp_pool_copy(shapes->pool, &(struct kp_groups){ members, ends },
				   sizeof(*out->groups));
	if (!keys || !members || !ends || !out->groups)
		return no_memory(shapes->error);
	for (uint32_t i = 0; i < total; i++)
		if ((from->places[i] & filter) == wanted)
			keys[kept++] = (from->places[i] & remaining) << POSITION_BITS | i;
	if (!kept)
		return failure(shapes->error, -EINVAL, "this GPU has no such instance to select");
	sort_numbers(keys, kept);
	for (uint32_t i = 0; i < kept; i++) {
		uint64_t place = keys[i] >> POSITION_BITS;

		members[i] = keys[i] % MAX_VALUES;
		if (!count || keys[count - 1] != place)
			keys[count++] = place;
		ends[count - 1] = i + 1;
	}
	outline.count = count;
	out->padded = from->public.padding;
	/* What is padded is a unit's list of instances. */
	if (out->padded && outline.dims & BIT(KFDPROF_DIM_INSTANCE))
		outline.padding = KFDPROF_PADDING_UNKNOWN;
	return intern(shapes, outline, keys, &out->shape);
}

int kp_shape_reduce(struct kp_shapes *shapes, const struct kp_shape *from, uint32_t dims,
		    struct kp_regrouping *out)
{
	return regroup(shapes, from, dims, 0, 0, out);
}

int kp_shape_select(struct kp_shapes *shapes, const struct kp_shape *from, uint32_t dims,
		    uint64_t place, struct kp_regrouping *out)
{
	/* Every GPU has an XCC 0 and an AID 0, whether or not its shapes say so. */
	uint32_t absent = dims & ~(from->public.dims | BIT(KFDPROF_DIM_XCC) | BIT(KFDPROF_DIM_AID));

	if (absent)
		return failure(shapes->error, -EINVAL, "the operand has no %s dimension to select",
			       kfdprof_dim_name(__builtin_ctz(absent)));
	return regroup(shapes, from, dims, kp_place_mask(dims), place, out);
}

bool kp_shapes_agree(const struct kp_shape *a, const struct kp_shape *b)
{
	return a == b || (a->public.count == b->public.count &&
			  !memcmp(a->places, b->places, a->public.count * sizeof(*a->places)));
}

#define DESCRIPTION_SIZE 96

static const char *describe(const struct kp_shape *shape, char text[DESCRIPTION_SIZE])
{
	char *end = text + sprintf(text, "%u values over", shape->public.count);

	for_each_set_bit(dim, shape->public.dims & low_bits(KFDPROF_DIM_COUNT))
		end += sprintf(end, " %s", kfdprof_dim_name(dim));
	return text;
}

int kp_shapes_mismatch(const struct kp_shape *a, const struct kp_shape *b,
		       struct kfdprof_error *error)
{
	char left[DESCRIPTION_SIZE], right[DESCRIPTION_SIZE];

	return failure(error, -EINVAL,
		       "the operands' dimensions do not match (%s, and %s); reduce one of them",
		       describe(a, left), describe(b, right));
}
