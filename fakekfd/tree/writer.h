/* SPDX-License-Identifier: MIT */
/* Writing a tree. The first failure sticks, so callers need not check each file. */
#pragma once

#include "fakekfd/tree/tree.h"

struct fk_writer {
	const struct fk_machine *machine;
	const char *root; /* "" to write nothing, and only sum up the contents */
	uint64_t sum;
	char folder[PATH_MAX]; /* where files go now */
	struct fk_mark mark;   /* what they are marked as */
	int err;
};

/* Creates a folder, named from the root, and goes there. Its files are marked as plain. */
printf_like(2, 3) void fk_enter(struct fk_writer *writer, const char *format, ...);

void fk_put_bytes(struct fk_writer *writer, const char *name, const void *bytes, size_t size);
printf_like(3, 4) void fk_put(struct fk_writer *writer, const char *name, const char *format, ...);

/* An empty file that stands for a device or an attribute. */
void fk_put_special(struct fk_writer *writer, const char *name, enum fk_file_kind kind,
		    uint32_t index);

/* A relative symbolic link to a path that is named from the root. */
printf_like(3, 4) void fk_link(struct fk_writer *writer, const char *name, const char *format, ...);

struct fk_property {
	const char *name; /* a row without one is left out */
	uint64_t value;
};

/* The file "properties": a line for each row, then @tail. */
void fk_put_properties(struct fk_writer *writer, const struct fk_property *rows, size_t count,
		       const char *tail);

#define FK_KFD_DIR "sys/devices/virtual/kfd/kfd"

/* Goes to topology/nodes/@node/@format, whose files are marked as the node's. */
printf_like(3, 4) void fk_enter_node(struct fk_writer *writer, uint32_t node, const char *format,
				     ...);

/* The two trees, and their parts. Those of the topology return how many entries they wrote. */
void fk_write_topology(struct fk_writer *writer);
void fk_copy_capture(struct fk_writer *writer);
uint32_t fk_write_caches(struct fk_writer *writer, const struct fk_gpu *gpu, uint32_t first_id);
uint32_t fk_write_memory(struct fk_writer *writer, uint32_t node, const struct fk_gpu *gpu);
uint32_t fk_write_links(struct fk_writer *writer, uint32_t node, bool direct);

void fk_write_devices(struct fk_writer *writer);
void fk_write_pci_device(struct fk_writer *writer, uint32_t card_index, const char *folder);
