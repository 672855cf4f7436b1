// SPDX-License-Identifier: MIT
/* A capture's files, copied. What it lacks stays absent, apart from what every kernel has. */
#include <fcntl.h>

#include "fakekfd/model/sysfs.h"
#include "fakekfd/tree/writer.h"

static void copy(struct fk_writer *writer, int capture, const char *folder, const char *name)
{
	struct fk_text text;

	if (!fk_read_text(&text, capture, "%s/%s", folder, name) && text.length)
		fk_put_bytes(writer, name, text.bytes, text.length);
}

static void copy_entries(struct fk_writer *writer, int capture, uint32_t node, const char *kind)
{
	bool present[FK_MAX_ENTRIES] = { false };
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
}

static void copy_node(struct fk_writer *writer, int capture, uint32_t node)
{
	uint32_t gpu_id = 0;
	char folder[32];

	for (uint32_t i = 0; i < writer->machine->gpu_count; i++)
		if (writer->machine->gpus[i].node == node)
			gpu_id = writer->machine->gpus[i].gpu_id;
	for (const char *const *kind = fk_entry_kinds; *kind; kind++)
		copy_entries(writer, capture, node, *kind);
	snprintf(folder, sizeof(folder), "nodes/%u", node);
	fk_enter_node(writer, node, "%s", "");
	copy(writer, capture, folder, "properties");
	copy(writer, capture, folder, "name");
	fk_put(writer, "name", "%s\n", gpu_id ? "ip discovery" : "");
	fk_put(writer, "gpu_id", "%u\n", gpu_id);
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
