// SPDX-License-Identifier: MIT
/* What a user may have meant by a name that is not defined. */
#include <ctype.h>

#include <kfdprof/target.h>

#include "libkfdprof/counters/defs/defs.h"

#define MAX_SUGGESTIONS 3

struct suggestion {
	const char *name;
	size_t distance;
};

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	uint8_t rows[3][KP_MAX_NAME_LENGTH + 1] = {};

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		const uint8_t *last = rows[(i + 2) % 3], *before_last = rows[(i + 1) % 3];
		uint8_t *row = rows[i % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			int cost = last[j - 1] + !same_letter(a[i - 1], b[j - 1]);

			cost = MIN(cost, MIN(last[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				cost = MIN(cost, before_last[j - 2] + 1);
			row[j] = cost;
		}
	}
	return rows[a_length % 3][b_length];
}

static void consider(struct suggestion *best, const char *typed, const char *name)
{
	size_t typed_length = strnlen(typed, KP_MAX_NAME_LENGTH);
	struct suggestion new = { name, edit_distance(typed, typed_length, name, strlen(name)) };

	if (new.distance > typed_length / 4 + 1 && (typed_length < 3 || !strcasestr(name, typed)))
		return;
	for (size_t i = 0; i < MAX_SUGGESTIONS && new.name; i++) {
		struct suggestion displaced = best[i];

		if (!displaced.name || new.distance < displaced.distance) {
			best[i] = new;
			new = displaced;
		}
	}
}

int kp_no_such_counter(const struct kp_table *table, uint32_t target, const char *name,
		       struct kfdprof_error *error)
{
	struct suggestion best[MAX_SUGGESTIONS] = {};
	char target_name[KFDPROF_TARGET_NAME_SIZE], hint[400] = "";
	bool elsewhere = false;
	size_t used = 0;

	if (!error)
		return -ENOENT;
	for (size_t i = 0; i < table->count; i++) {
		const struct kp_entry *entry = &table->entries[i];

		if (entry->target == target)
			consider(best, name, entry->def->public.name);
		else
			elsewhere |= !strcmp(name, entry->def->public.name);
	}
	for (size_t i = 0; i < MAX_SUGGESTIONS && best[i].name && used < sizeof(hint); i++)
		used += snprintf(hint + used, sizeof(hint) - used, "%s%s",
				 i ? " or " : "; did you mean ", best[i].name);
	return failure(error, -ENOENT, "%s has no counter '%.128s'%s%s%s",
		       kfdprof_target_name(target, target_name), name,
		       elsewhere ? ", though other GPUs do" : "", hint, used ? "?" : "");
}
