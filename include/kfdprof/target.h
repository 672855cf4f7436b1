/* SPDX-License-Identifier: MIT */
/*
 * GPU targets. Wherever the API takes a target it is KFD's gfx_target_version, major * 10000 +
 * minor * 100 + stepping: 90010 is gfx90a and 120500 is gfx1250.
 */
#ifndef KFDPROF_TARGET_H
#define KFDPROF_TARGET_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KFDPROF_TARGET_NAME_SIZE 16

/** kfdprof_target_name() - write a name such as "gfx942", or "unknown" for 0; returns @name */
const char *kfdprof_target_name(uint32_t target, char name[KFDPROF_TARGET_NAME_SIZE]);

/** kfdprof_target_parse() - the target that @name spells, in either letter case, or 0 */
uint32_t kfdprof_target_parse(const char *name);

#ifdef __cplusplus
}
#endif
#endif
