// SPDX-License-Identifier: MIT
/*
 * A capture's files, copied. What it lacks stays absent, apart from what ROCr cannot start without.
 * A trimmed one is made to add up, since libhsakmt gives up at an entry that is counted but absent.
 */
#include <fcntl.h>

#include "fakekfd/model/sysfs.h"
#include "fakekfd/tree/writer.h"

static void copy(struct fk_writer *writer, int capture, const char *folder, const char *name)
{
	struct fk_text text;

	if (!fk_read_text(&text, capture, "%s/%s", folder, name) && text.length)
		fk_put_bytes(writer, name, text.bytes, text.length);
}

/* Returns how many there are from entry 0 on. */
static uint32_t copy_entries(struct fk_writer *writer, int capture, uint32_t node, const char *kind)
{
	bool present[FK_MAX_ENTRIES + 1] = { false };
	char folder[64];
	int length = snprintf(folder, sizeof(folder), "nodes/%u/%s", node, kind);

	fk_enter_node(writer, node, "%s", kind);
	fk_list_numbers(capture, folder, present, FK_MAX_ENTRIES);
	for (uint32_t entry = 0; entry < FK_MAX_ENTRIES; entry++) {
		if (!present[entry])
			continue;
		snprintf(folder + length, sizeof(folder) - length, "/%u", entry);
		fk_enter_node(writer, node, "%s/%u", kind, entry);
		copy(writer, capture, folder, "properties");
		copy(writer, capture, folder, "used_memory");
	}
	return (bool *)rawmemchr(present, false) - present;
}

/* First-level entries would pass made-up harvesting off as the machine's, so there are none. */
static uint32_t write_outer_caches(struct fk_writer *writer, struct fk_gpu gpu, uint32_t first_id)
{
	gpu.chip.l1_kb = gpu.chip.gl1_kb = 0;
	gpu.chip.scalar_cache_kb = gpu.chip.instruction_cache_kb = 0;
	return fk_write_caches(writer, &gpu, first_id);
}

/* Replaces the value, or else adds a line. */
static void set_property(struct fk_text *properties, const char *name, uint32_t value)
{
	const struct fk_text old = *properties;
	const char *number = fk_property_text(&old, name);
	bool ends_line = !old.length || old.bytes[old.length - 1] == '\n';

	if (number)
		snprintf(properties->bytes + (number - old.bytes),
			 sizeof(old.bytes) - (number - old.bytes), " %u%s", value,
			 strchrnul(number, '\n'));
	else
		snprintf(properties->bytes + old.length, sizeof(old.bytes) - old.length,
			 "%s%s %u\n", ends_line ? "" : "\n", name, value);
	properties->length = strlen(properties->bytes);
}

static void copy_kind(struct fk_writer *writer, int capture, uint32_t node,
		      const struct fk_gpu *gpu, const char *kind, struct fk_text *properties)
{
	uint32_t copied = copy_entries(writer, capture, node, kind), made = 0;
	char name[32];

	snprintf(name, sizeof(name), "%s_count", kind);
	/* A node whose count says 0 may really have no memory. */
	if (!copied && !strcmp(kind, "mem_banks") && properties->length &&
	    fk_property(properties, name, 1))
		made = fk_write_memory(writer, node, gpu);
	if (!copied && !strcmp(kind, "caches") && gpu && fk_property(properties, name, 1))
		made = write_outer_caches(writer, *gpu, fk_property(properties, "simd_id_base", 0));
	if (made || fk_property(properties, name, 0) > copied)
		set_property(properties, name, copied + made);
}

static void copy_node(struct fk_writer *writer, int capture, uint32_t node)
{
	const struct fk_gpu *gpu = NULL;
	struct fk_text properties;
	char folder[32];

	for (uint32_t i = 0; i < writer->machine->gpu_count; i++)
		if (writer->machine->gpus[i].node == node)
			gpu = &writer->machine->gpus[i];
	snprintf(folder, sizeof(folder), "nodes/%u", node);
	fk_read_text(&properties, capture, "%s/properties", folder);
	for (const char *const *kind = fk_entry_kinds; *kind; kind++)
		copy_kind(writer, capture, node, gpu, *kind, &properties);
	fk_enter_node(writer, node, "%s", "");
	if (properties.length)
		fk_put_bytes(writer, "properties", properties.bytes, properties.length);
	copy(writer, capture, folder, "name");
	fk_put(writer, "name", "%s\n", gpu ? "ip discovery" : "");
	fk_put(writer, "gpu_id", "%u\n", gpu ? gpu->gpu_id : 0);
}

void fk_copy_capture(struct fk_writer *writer)
{
	auto_close int capture = open(writer->machine->capture, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool present[FK_MAX_NODES] = { false };

	writer->err =
		capture < 0 ? -errno : fk_list_numbers(capture, "nodes", present, FK_MAX_NODES);
	fk_enter(writer, FK_KFD_DIR "/topology/nodes");
	for (uint32_t node = 0; node < FK_MAX_NODES; node++)
		if (present[node])
			copy_node(writer, capture, node);
	fk_enter(writer, FK_KFD_DIR "/topology");
	copy(writer, capture, ".", "generation_id");
	copy(writer, capture, ".", "system_properties");
}
