/* SPDX-License-Identifier: MIT */
/* Small text files, from sysfs or from a copy that an editor may have saved. */
#pragma once

#include "common/util.h"

/* A sysfs file is one page at most; a copy may have gained line ends and spacing. */
#define KP_SYSFS_SIZE 16384

/*
 * Reads the file at the formatted path into @text, without surrounding white space.
 * Return: its length; -E2BIG if it does not fit; otherwise a negative errno.
 */
printf_like(3, 4) int kp_sysfs_read(char *text, size_t size, const char *format, ...);

/* A whole string as a number: decimal, or hex after "0x". */
bool kp_parse_number(const char *text, uint64_t *value);

/* Steps *@cursor over @wanted, if that is next. */
static inline bool kp_take_char(const char **cursor, char wanted)
{
	bool found = **cursor == wanted;

	*cursor += found;
	return found;
}

struct kp_property {
	const char *name;
	const char *value;
};

/* Cuts the next "name value" line out of *@cursor, in place. False at the end. */
bool kp_next_property(char **cursor, struct kp_property *property);
