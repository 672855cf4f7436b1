/* SPDX-License-Identifier: MIT */
/*
 * The machine's part of /sys, /dev and /proc, as real files. Trees never change once built, so
 * runs share them through a cache. The topology is large and the same on most drivers, so it is a
 * tree of its own.
 */
#pragma once

#include <sys/stat.h>

#include "fakekfd/model/model.h"

#define FK_ROOT_SIZE 512

struct fk_trees {
	char topology[FK_ROOT_SIZE];
	char devices[FK_ROOT_SIZE];
};

/* Finds the machine's trees in @cache, building those that are not there. */
int fk_find_trees(const struct fk_machine *machine, const char *cache, struct fk_trees *trees,
		  struct kfdprof_error *error);

/* Trees serve only on the day they are built, before any cleaner of /tmp can thin them out. */
unsigned int fk_today(void);
void fk_remove_trees_before(const char *cache, unsigned int day);

void fk_remove_folder(const char *path);

/*
 * Each file bears a mark that says what it stands for: the sticky bit, and a modification time in
 * the early 1970s. So one stat() identifies it, by whatever path or descriptor it was reached.
 */
enum fk_file_kind {
	FK_FILE_FOREIGN,
	FK_FILE_PLAIN,
	FK_FILE_OF_NODE,   /* index: the KFD node, which the device cgroup may deny */
	FK_FILE_ATTRIBUTE, /* index: card * FK_ATTRIBUTE_COUNT + attribute */
	FK_FILE_KFD,
	FK_FILE_RENDER, /* index: the minor */
	FK_FILE_CARD,
	FK_FILE_DXG,
	FK_FILE_KIND_COUNT,
};

struct fk_mark {
	enum fk_file_kind kind;
	uint32_t index;
};

#define FK_MARK_SHIFT 20

static inline struct fk_mark fk_mark_of(mode_t mode, int64_t modified)
{
	if (!S_ISREG(mode) || !(mode & S_ISVTX) || modified < 0 ||
	    modified >> FK_MARK_SHIFT >= FK_FILE_KIND_COUNT)
		return (struct fk_mark){ FK_FILE_FOREIGN, 0 };
	return (struct fk_mark){ modified >> FK_MARK_SHIFT, modified & low_bits(FK_MARK_SHIFT) };
}

/* For a file created with S_ISVTX, after its last write. Returns 0, or -1 and errno. */
int fk_set_mark(int fd, struct fk_mark mark);

#define FK_DRM_MAJOR 226
#define FK_KFD_MAJOR 235

/* Files that show the run's state, not what the tree holds. */
enum fk_attribute {
	FK_ATTRIBUTE_PERF_LEVEL,
	FK_ATTRIBUTE_PARTITION,
	FK_ATTRIBUTE_PTL_ENABLE,
	FK_ATTRIBUTE_PTL_FORMAT,
	FK_ATTRIBUTE_COUNT,
};
extern const char *const fk_attribute_names[FK_ATTRIBUTE_COUNT];

#define FK_PTL_FORMATS "I8,F16,BF16,F32,F64,F8,VECTOR"
