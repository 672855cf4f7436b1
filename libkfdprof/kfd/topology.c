// SPDX-License-Identifier: MIT
/* Turns the topology's node folders into GPUs, grouped by card. */
#include <dirent.h>
#include <limits.h>

#include "libkfdprof/kfd/gpu.h"

#define PCI_FUNCTION_MASK 7u

/* The properties that identify a GPU. One that a kernel or a capture lacks stays 0. */
struct node_facts {
	uint32_t simd_count, simd_per_cu, array_count, simd_arrays_per_engine, cu_per_simd_array;
	uint32_t num_xcc, wave_front_size, gfx_target_version, fw_version;
	uint32_t vendor_id, device_id, location_id, domain, drm_render_minor;
};

#define FACT(name) { #name, offsetof(struct node_facts, name) }

static const struct {
	const char *name;
	size_t offset;
} fact_fields[] = {
	FACT(simd_count),
	FACT(simd_per_cu),
	FACT(array_count),
	FACT(simd_arrays_per_engine),
	FACT(cu_per_simd_array),
	FACT(num_xcc),
	FACT(wave_front_size),
	FACT(gfx_target_version),
	FACT(fw_version),
	FACT(vendor_id),
	FACT(device_id),
	FACT(location_id),
	FACT(domain),
	FACT(drm_render_minor),
};

static int read_node_file(const struct kfdprof_gpu *gpu, const char *file, char *text, size_t size,
			  struct kfdprof_error *error)
{
	int length = kp_sysfs_read(text, size, "%s/nodes/%u/%s", gpu->handle->topology_dir,
				   gpu->info.node, file);

	if (length == -EPERM)
		return failure(error, length, "hidden by the device cgroup");
	if (length == -E2BIG)
		return failure(error, length, "its %s file is larger than %zu bytes", file,
			       size - 1);
	if (length < 0)
		return failure(error, length, "cannot read its %s file: %s", file,
			       strerror(-length));
	return 0;
}

static int read_properties(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	char text[KP_SYSFS_SIZE], *cursor;
	struct kp_property property;
	size_t capacity = 0;
	int err = read_node_file(gpu, "properties", text, sizeof(text), error);

	if (err)
		return err;
	cursor = gpu->property_text = strdup(text);
	if (!cursor)
		return no_memory(error);
	while (kp_next_property(&cursor, &property)) {
		if (array_reserve(gpu->properties, capacity, gpu->property_count + 1))
			return no_memory(error);
		gpu->properties[gpu->property_count++] = property;
	}
	return 0;
}

static int read_facts(const struct kfdprof_gpu *gpu, struct node_facts *facts,
		      struct kfdprof_error *error)
{
	uint64_t value;

	if (kfdprof_gpu_property(gpu, "simd_count", &value) == -ENOENT)
		return failure(error, -EINVAL, "its properties have no simd_count line");
	for (size_t i = 0; i < ARRAY_SIZE(fact_fields); i++) {
		int err = kfdprof_gpu_property(gpu, fact_fields[i].name, &value);

		if (err == -ENOENT)
			continue;
		if (err || value > UINT32_MAX)
			return failure(error, -EINVAL, "its %s is not a 32-bit number",
				       fact_fields[i].name);
		*(uint32_t *)((char *)facts + fact_fields[i].offset) = value;
	}
	return 0;
}

static int read_gpu_id(struct kfdprof_gpu *gpu, struct kfdprof_error *error)
{
	char text[256];
	uint64_t id;
	int err = read_node_file(gpu, "gpu_id", text, sizeof(text), error);

	if (err)
		return err == -ENOENT ? 0 : err;
	if (!kp_parse_number(text, &id) || id > UINT32_MAX)
		return failure(error, -EINVAL, "its gpu_id is not a 32-bit number");
	gpu->info.gpu_id = id;
	return 0;
}

static void format_pci(struct kfdprof_gpu_info *info, uint32_t location)
{
	snprintf(info->pci, sizeof(info->pci), "%04x:%02x:%02x.%u", info->pci_domain,
		 location >> 8 & 0xff, location >> 3 & 0x1f, location & PCI_FUNCTION_MASK);
}

/* KFD puts the partition where the PCI function goes, so a virtual function can look like one. */
static bool is_partition(const struct kfdprof_gpu *gpu)
{
	char path[96];

	if (gpu->traits->single_die || !(gpu->info.location_id & PCI_FUNCTION_MASK))
		return false;
	snprintf(path, sizeof(path), KP_PCI_DEVICES "/%s/drm/renderD%u", gpu->info.pci,
		 gpu->info.render_minor);
	return gpu->handle->captured || access(path, F_OK);
}

static void locate(struct kfdprof_gpu *gpu)
{
	struct kfdprof_gpu_info *info = &gpu->info;

	gpu->card_location = info->location_id;
	if (!info->location_id)
		return;
	format_pci(info, info->location_id);
	if (is_partition(gpu)) {
		info->partition = info->location_id & PCI_FUNCTION_MASK;
		gpu->card_location -= info->partition;
		format_pci(info, gpu->card_location);
	}
}

static void identify(struct kfdprof_gpu *gpu, const struct node_facts *facts)
{
	struct kfdprof_gpu_info *info = &gpu->info;

	info->render_minor = facts->drm_render_minor;
	info->target = facts->gfx_target_version;
	kfdprof_target_name(info->target, info->target_name);
	info->pci_domain = facts->domain;
	info->location_id = facts->location_id;
	info->vendor_id = facts->vendor_id;
	info->device_id = facts->device_id;
	info->xcc_count = facts->num_xcc ?: 1;
	info->sa_per_se = facts->simd_arrays_per_engine;
	if (info->sa_per_se)
		info->se_per_xcc = facts->array_count / info->sa_per_se / info->xcc_count;
	info->cu_per_sa = facts->cu_per_simd_array;
	info->simd_per_cu = facts->simd_per_cu;
	if (info->simd_per_cu)
		info->cu_count = facts->simd_count / info->simd_per_cu;
	info->wave_size = facts->wave_front_size;
	info->mec_firmware = facts->fw_version;
	gpu->traits = kp_traits_of(info->target);
	locate(gpu);
}

static void free_gpu(struct kfdprof_gpu *gpu)
{
	free(gpu->cu_map);
	free(gpu->properties);
	free(gpu->property_text);
}

/* A node that cannot be read is noted and does not affect the others. Fails only for memory. */
static int add_node(struct kfdprof *handle, uint32_t node)
{
	struct kfdprof_skipped_node skipped = { .node = node };
	struct node_facts facts = {};
	struct kfdprof_gpu *gpu;
	int err;

	if (array_reserve(handle->gpus, handle->gpu_capacity, handle->gpu_count + 1))
		return -ENOMEM;
	gpu = &handle->gpus[handle->gpu_count];
	*gpu = (struct kfdprof_gpu){ .handle = handle, .info.node = node };
	err = read_properties(gpu, &skipped.error) ?: read_facts(gpu, &facts, &skipped.error);
	if (!err && facts.simd_count) {
		err = read_gpu_id(gpu, &skipped.error);
		if (!err) {
			identify(gpu, &facts);
			handle->gpu_count++;
			return 0;
		}
	}
	free_gpu(gpu);
	if (!err || err == -ENOMEM)
		return err;
	if (array_reserve(handle->skipped, handle->skipped_capacity, handle->skipped_count + 1))
		return -ENOMEM;
	handle->skipped[handle->skipped_count++] = skipped;
	return 0;
}

static bool same_card(const struct kfdprof_gpu *a, const struct kfdprof_gpu *b)
{
	return a == b ||
	       (a->card_location && a->card_location == b->card_location &&
		a->info.pci_domain == b->info.pci_domain && a->info.device_id == b->info.device_id);
}

static void group_by_card(struct kfdprof *handle)
{
	struct kfdprof_gpu *end = handle->gpus + handle->gpu_count;
	uint32_t cards = 0;

	for (struct kfdprof_gpu *gpu = handle->gpus; gpu < end; gpu++) {
		const struct kfdprof_gpu *first = NULL;

		for (const struct kfdprof_gpu *other = handle->gpus; other < end; other++) {
			if (!same_card(gpu, other))
				continue;
			first = first ?: other;
			gpu->info.partition_count++;
		}
		gpu->info.card = first && first != gpu ? first->info.card : cards++;
	}
}

int kp_topology_read(struct kfdprof *handle, struct kfdprof_error *error)
{
	struct dirent **entries;
	char path[PATH_MAX];
	int count, err = 0;

	snprintf(path, sizeof(path), "%s/nodes", handle->topology_dir);
	count = scandir(path, &entries, NULL, versionsort);
	if (count < 0)
		return failure(error, -errno, "%s is not a KFD topology: cannot list its nodes: %m",
			       handle->topology_dir);
	for (int i = 0; i < count; i++) {
		uint64_t node;

		if (!err && kp_parse_number(entries[i]->d_name, &node) && node <= UINT32_MAX)
			err = add_node(handle, node);
		free(entries[i]);
	}
	free(entries);
	if (err)
		return no_memory(error);
	group_by_card(handle);
	return 0;
}

void kp_topology_free(struct kfdprof *handle)
{
	for (size_t i = 0; i < handle->gpu_count; i++)
		free_gpu(&handle->gpus[i]);
	free(handle->gpus);
	free(handle->skipped);
}
