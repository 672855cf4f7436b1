// SPDX-License-Identifier: MIT
/* Shared virtual memory. Nothing migrates: only the attributes are kept, and access obeys them. */
#include <stdatomic.h>

#include "fakekfd/gpu/memory.h"

#define DEFAULT_GRANULARITY 9
#define MAX_GRANULARITY 0x3f
#define MAX_RANGES 65536

/* The attributes from @start up to the next range's start. Together they cover all addresses. */
struct range {
	uint64_t start;
	struct settings {
		uint32_t known; /* whether anything has been set */
		uint32_t preferred, prefetch, flags, granularity;
		uint8_t access[FK_MAX_GPUS]; /* an attribute type; 0 until one is set */
	} settings;
};

static const struct settings defaults = {
	.preferred = KFD_SVM_NO_LOCATION,
	.prefetch = KFD_SVM_NO_LOCATION,
	.flags = KFD_SVM_FLAG_HOST_ACCESS | KFD_SVM_FLAG_COHERENT,
	.granularity = DEFAULT_GRANULARITY,
};

/* munmap() takes this, under anyone's locks. So nothing is called, or allocated, while it is held.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range *ranges;
static atomic_size_t range_count;

void fk_svm_lock(void)
{
	pthread_mutex_lock(&lock);
}

void fk_svm_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

static uint64_t end_of(const struct range *range)
{
	return range + 1 < ranges + range_count ? range[1].start : UINT64_MAX;
}

static int compare_with_range(const void *address, const void *element)
{
	const struct range *range = element;

	return *(const uint64_t *)address < range->start
		       ? -1
		       : *(const uint64_t *)address >= end_of(range);
}

/* There must be ranges. The last of them holds the very last address too. */
static struct range *range_at(uint64_t address)
{
	return bsearch(&address, ranges, range_count, sizeof(*ranges), compare_with_range)
		       ?: &ranges[range_count - 1];
}

/* There must be room for one more range. */
static struct range *split_at(uint64_t address)
{
	struct range *range = range_at(address);

	if (range->start == address)
		return range;
	memmove(range + 1, range, (ranges + range_count++ - range) * sizeof(*range));
	range[1].start = address;
	return range + 1;
}

static void merge_equal_ranges(void)
{
	size_t kept = 1;

	for (size_t i = 1; i < range_count; i++)
		if (memcmp(&ranges[i].settings, &ranges[kept - 1].settings, sizeof(defaults)) != 0)
			ranges[kept++] = ranges[i];
	range_count = kept;
}

static uint32_t access_of(const struct settings *settings, const struct fk_gpu *gpu)
{
	uint32_t access = settings->access[gpu->index];

	return access ?: fk_xnack_enabled() ? KFD_SVM_ACCESS : KFD_SVM_NO_ACCESS;
}

static bool is_valid(const struct kfd_svm_attribute *attribute, enum kfd_svm_op op)
{
	switch (attribute->type) {
	case KFD_SVM_PREFERRED_LOCATION:
	case KFD_SVM_PREFETCH_LOCATION:
		return op == KFD_SVM_GET || attribute->value == KFD_SVM_IN_SYSTEM_MEMORY ||
		       fk_gpu_by_id(attribute->value) ||
		       (attribute->type == KFD_SVM_PREFERRED_LOCATION &&
			attribute->value == KFD_SVM_NO_LOCATION);
	case KFD_SVM_ACCESS:
		return fk_gpu_by_id(attribute->value);
	case KFD_SVM_ACCESS_IN_PLACE:
	case KFD_SVM_NO_ACCESS:
		return op == KFD_SVM_SET && fk_gpu_by_id(attribute->value);
	default:
		return attribute->type <= KFD_SVM_GRANULARITY;
	}
}

static void set_attribute(struct settings *settings, const struct kfd_svm_attribute *attribute)
{
	switch (attribute->type) {
	case KFD_SVM_PREFERRED_LOCATION:
		settings->preferred = attribute->value;
		break;
	case KFD_SVM_PREFETCH_LOCATION:
		settings->prefetch = attribute->value;
		break;
	case KFD_SVM_SET_FLAGS:
		settings->flags |= attribute->value;
		break;
	case KFD_SVM_CLEAR_FLAGS:
		settings->flags &= ~attribute->value;
		break;
	case KFD_SVM_GRANULARITY:
		settings->granularity = MIN(attribute->value, MAX_GRANULARITY);
		break;
	default:
		settings->access[fk_gpu_by_id(attribute->value)->index] = attribute->type;
	}
}

/* The answer is what holds for all of the known ranges from @range up to @end. */
static void get_attribute(const struct range *range, uint64_t end,
			  struct kfd_svm_attribute *attribute)
{
	const struct fk_gpu *gpu =
		attribute->type == KFD_SVM_ACCESS ? fk_gpu_by_id(attribute->value) : NULL;
	uint32_t access, any_flags;
	struct settings all;

	while (!range->settings.known && end_of(range) < end)
		range++;
	all = range->settings;
	any_flags = all.flags;
	access = gpu ? access_of(&all, gpu) : 0;
	while (end_of(range) < end) {
		const struct settings *next = &(++range)->settings;

		if (!next->known)
			continue;
		if (next->preferred != all.preferred)
			all.preferred = KFD_SVM_NO_LOCATION;
		if (next->prefetch != all.prefetch)
			all.prefetch = KFD_SVM_NO_LOCATION;
		if (gpu && access_of(next, gpu) != access)
			access = KFD_SVM_NO_ACCESS;
		all.flags &= next->flags;
		any_flags |= next->flags;
		all.granularity = MIN(all.granularity, next->granularity);
	}
	if (gpu)
		attribute->type = access;
	else
		attribute->value = (uint32_t[]){
			[KFD_SVM_PREFERRED_LOCATION] = all.preferred,
			[KFD_SVM_PREFETCH_LOCATION] = all.prefetch,
			[KFD_SVM_SET_FLAGS] = all.flags,
			[KFD_SVM_CLEAR_FLAGS] = ~any_flags,
			[KFD_SVM_GRANULARITY] = all.granularity,
		}[attribute->type];
}

static bool can_split_twice(void)
{
	return range_count + 2 <= MAX_RANGES;
}

static int get_or_set(const struct kfd_svm_args *args, struct kfd_svm_attribute *attributes)
{
	uint64_t end = args->start + args->size;

	if (!range_count) {
		ranges[0] = (struct range){ .settings = defaults };
		range_count = 1;
	}
	if (args->op == KFD_SVM_GET) {
		for (uint32_t i = 0; i < args->attribute_count; i++)
			get_attribute(range_at(args->start), end, &attributes[i]);
		return 0;
	}
	if (!can_split_twice())
		return -ENOMEM;
	split_at(end);
	for (struct range *range = split_at(args->start); range->start < end; range++) {
		range->settings.known = true;
		for (uint32_t i = 0; i < args->attribute_count; i++)
			set_attribute(&range->settings, &attributes[i]);
	}
	merge_equal_ranges();
	return 0;
}

int fk_svm(struct fk_call *call)
{
	struct kfd_svm_args *args = call->args;
	struct kfd_svm_attribute *attributes = (struct kfd_svm_attribute *)(args + 1);
	uint64_t end = args->start + args->size;
	int err;

	if (!args->start || !args->size || (args->start | args->size) % FK_PAGE_SIZE ||
	    args->op > KFD_SVM_GET ||
	    sizeof(*args) + args->attribute_count * sizeof(*attributes) > call->size)
		return -EINVAL;
	for (uint32_t i = 0; i < args->attribute_count; i++)
		if (!is_valid(&attributes[i], args->op))
			return -EINVAL;
	if (end < args->start)
		return -EOVERFLOW;
	if (!fk_host_range_exists(args->start, args->size))
		return -EFAULT;
	if (fk_any_device_maps(args->start, args->size))
		return -EADDRINUSE;
	if (!ranges)
		ranges = calloc(MAX_RANGES, sizeof(*ranges));
	if (!ranges)
		return -ENOMEM;
	fk_svm_lock();
	err = get_or_set(args, attributes);
	fk_svm_unlock();
	return err;
}

void fk_svm_unmapped(uint64_t start, uint64_t size)
{
	uint64_t end = start + ROUND_UP(size, FK_PAGE_SIZE);
	struct range *range;

	if (!range_count || start % FK_PAGE_SIZE || end <= start)
		return;
	fk_svm_lock();
	range = range_count ? range_at(start) : NULL;
	if (range && (range->settings.known || end_of(range) < end) && can_split_twice()) {
		split_at(end);
		for (range = split_at(start); range->start < end; range++)
			range->settings = defaults;
		merge_equal_ranges();
	}
	fk_svm_unlock();
}

/* The fake does not hear of what free() and mprotect() take away, so it looks each time. */
static bool is_still_there(uint64_t address, uint64_t size)
{
	char byte;

	return size && fk_host_range_exists(address, size) &&
	       !fk_copy_from_user(&byte, address, 1) &&
	       !fk_copy_from_user(&byte, address + size - 1, 1);
}

struct fk_span fk_svm_span_at(const struct fk_device *device, uint64_t address, uint64_t wanted)
{
	struct fk_span span = { .host = (char *)address, .writable = true };

	wanted = MIN(wanted, UINT64_MAX - address);
	fk_svm_lock();
	while (span.size < wanted) {
		const struct range *range = range_count ? range_at(address + span.size) : NULL;
		const struct settings *settings = range ? &range->settings : &defaults;

		if (access_of(settings, device->gpu) == KFD_SVM_NO_ACCESS)
			break;
		span.writable &= !(settings->flags & KFD_SVM_FLAG_READ_ONLY);
		span.size = range ? MIN(end_of(range) - address, wanted) : wanted;
	}
	fk_svm_unlock();
	return is_still_there(address, span.size) ? span : (struct fk_span){ 0 };
}

void fk_svm_forget(void)
{
	fk_svm_lock();
	range_count = 0;
	fk_svm_unlock();
	free(ranges);
	ranges = NULL;
}
