// SPDX-License-Identifier: MIT
/* Choosing GPUs by node number or PCI address. */
#include <ctype.h>

#include "libkfdprof/kfd/gpu.h"

#define SEPARATORS ", \t"

static bool take_hex(const char **cursor, uint64_t limit, uint64_t *value)
{
	char *end;

	if (!isxdigit((unsigned char)**cursor))
		return false;
	*value = strtoull(*cursor, &end, 16);
	*cursor = end;
	return *value <= limit;
}

/* [DOMAIN:]BUS:DEVICE[.FUNCTION] */
static int matches_address(const struct kfdprof_gpu *gpu, const char *text)
{
	uint64_t domain = gpu->info.pci_domain, function = gpu->card_location & 7, bus, device;

	if (strchr(text, ':') != strrchr(text, ':') &&
	    !(take_hex(&text, UINT32_MAX, &domain) && kp_take_char(&text, ':')))
		return -EINVAL;
	if (!take_hex(&text, 0xff, &bus) || !kp_take_char(&text, ':') ||
	    !take_hex(&text, 0x1f, &device))
		return -EINVAL;
	if ((kp_take_char(&text, '.') && !take_hex(&text, 7, &function)) || *text)
		return -EINVAL;
	return gpu->info.pci[0] && domain == gpu->info.pci_domain &&
	       (bus << 8 | device << 3 | function) == gpu->card_location;
}

static int matches_item(const struct kfdprof_gpu *gpu, const char *item)
{
	uint64_t node;

	return kp_parse_number(item, &node) ? node == gpu->info.node : matches_address(gpu, item);
}

/* Return: whether any item names one of @gpus; with @strict, -ENOENT unless every item does. */
static int match(const struct kfdprof_gpu *gpus, size_t count, const char *selector, bool strict,
		 struct kfdprof_error *error)
{
	auto_free char *copy = strdup(selector);
	char *rest, *item;
	int matched = 0;

	if (!copy)
		return no_memory(error);
	item = strtok_r(copy, SEPARATORS, &rest);
	do {
		int result = item ? 0 : -EINVAL;

		for (size_t i = 0; i < count && !result; i++)
			result = matches_item(&gpus[i], item);
		if (result < 0)
			return failure(
				error, result,
				"'%s' is neither a node number nor a PCI address like 0000:05:00.0",
				item ?: selector);
		if (strict && !result)
			return failure(
				error, -ENOENT,
				"no GPU is '%s'; kfdprof-probe lists their KFD node numbers and PCI addresses",
				item);
		matched |= result;
	} while ((item = strtok_r(NULL, SEPARATORS, &rest)));
	return matched;
}

int kfdprof_gpu_matches(const struct kfdprof_gpu *gpu, const char *selector,
			struct kfdprof_error *error)
{
	return match(gpu, 1, selector, false, error);
}

int kfdprof_selector_check(const struct kfdprof *handle, const char *selector,
			   struct kfdprof_error *error)
{
	int result = match(handle->gpus, handle->gpu_count, selector, true, error);

	return MIN(result, 0);
}
