// SPDX-License-Identifier: MIT
/* Choosing GPUs by node number or PCI address. */
#include <ctype.h>

#include "libkfdprof/kfd/gpu.h"

static bool take_hex(const char **cursor, uint64_t limit, uint64_t *value)
{
	char *end;

	if (!isxdigit((unsigned char)**cursor))
		return false;
	*value = strtoull(*cursor, &end, 16);
	*cursor = end;
	return *value <= limit;
}

static bool take_char(const char **cursor, char wanted)
{
	return **cursor == wanted && ++*cursor;
}

/* [DOMAIN:]BUS:DEVICE[.FUNCTION] */
static int matches_address(const struct kfdprof_gpu *gpu, const char *text)
{
	uint64_t domain = gpu->info.pci_domain, function = gpu->card_location & 7, bus, device;

	if (strchr(text, ':') != strrchr(text, ':') &&
	    !(take_hex(&text, UINT32_MAX, &domain) && take_char(&text, ':')))
		return -EINVAL;
	if (!take_hex(&text, 0xff, &bus) || !take_char(&text, ':') ||
	    !take_hex(&text, 0x1f, &device))
		return -EINVAL;
	if ((take_char(&text, '.') && !take_hex(&text, 7, &function)) || *text)
		return -EINVAL;
	return gpu->info.pci[0] && domain == gpu->info.pci_domain &&
	       (bus << 8 | device << 3 | function) == gpu->card_location;
}

static int matches_item(const struct kfdprof_gpu *gpu, const char *item)
{
	uint64_t node;

	return kp_parse_number(item, &node) ? node == gpu->info.node : matches_address(gpu, item);
}

int kfdprof_gpu_matches(const struct kfdprof_gpu *gpu, const char *selector,
			struct kfdprof_error *error)
{
	auto_free char *copy = strdup(selector);
	char *rest, *item;
	int matched = 0;

	if (!copy)
		return no_memory(error);
	item = strtok_r(copy, ", \t", &rest);
	do {
		int result = item ? matches_item(gpu, item) : -EINVAL;

		if (result < 0)
			return failure(
				error, result,
				"'%s' is neither a node number nor a PCI address like 0000:05:00.0",
				item ?: selector);
		matched |= result;
	} while ((item = strtok_r(NULL, ", \t", &rest)));
	return matched;
}
