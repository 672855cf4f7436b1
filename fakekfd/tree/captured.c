// SPDX-License-Identifier: MIT
/*
 * A capture's files, copied. What it lacks stays absent, apart from what every kernel has. A
 * trimmed one is made to add up, since libhsakmt gives up at an entry that is counted but not
 * there.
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

/* The new number is smaller, so it fits where the old one stood. */
static void lower_property(struct fk_text *properties, const char *name, uint32_t value)
{
	char *old = (char *)fk_property_text(properties, name), *rest = strchrnul(old, '\n');
	char number[16];
	int length = snprintf(number, sizeof(number), " %u", value);

	memmove(mempcpy(old, number, length), rest, strlen(rest) + 1);
	properties->length = strlen(properties->bytes);
}

static void copy_node(struct fk_writer *writer, int capture, uint32_t node)
{
	const struct fk_gpu *gpu = NULL;
	struct fk_text properties;
	char folder[32], name[32];

	for (uint32_t i = 0; i < writer->machine->gpu_count; i++)
		if (writer->machine->gpus[i].node == node)
			gpu = &writer->machine->gpus[i];
	snprintf(folder, sizeof(folder), "nodes/%u", node);
	fk_read_text(&properties, capture, "%s/properties", folder);
	for (const char *const *kind = fk_entry_kinds; *kind; kind++) {
		uint32_t count = copy_entries(writer, capture, node, *kind);

		snprintf(name, sizeof(name), "%s_count", *kind);
		if (!count && !strcmp(*kind, "mem_banks") && fk_property(&properties, name, 0))
			count = fk_write_memory(writer, node, gpu);
		if (fk_property(&properties, name, 0) > count)
			lower_property(&properties, name, count);
	}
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
