// SPDX-License-Identifier: MIT
/* A node's cache entries, with the kernel's quirks: profilers read the harvesting from them. */
#include "fakekfd/tree/writer.h"

#define TYPE_DATA 9
#define TYPE_INSTRUCTION 10
#define MAX_ARRAYS (FK_MAX_XCCS * FK_MAX_SES * FK_MAX_SAS)
#define MAX_MAP_WORDS 32 /* the kernel's page holds no more than about this */

struct cache_kind {
	uint32_t level, size_kb, type, line_size;
	uint32_t shared_by; /* CUs */
};

struct walk {
	struct fk_writer *writer;
	const struct fk_gpu *gpu;
	uint32_t first_id, written;
	uint32_t arrays[MAX_ARRAYS], array_count;
};

/* The kernel unfolds its table with a stride of 1, which is wrong for gfx11's SEs 4 and 5. */
static void list_arrays(struct walk *walk)
{
	const struct fk_chip *chip = &walk->gpu->chip;

	for (uint32_t xcc = 0; xcc < walk->gpu->xcc_count; xcc++) {
		uint32_t table[4][4];

		fk_fold_cus(chip, walk->gpu->active_cus[xcc], table);
		for (uint32_t se = 0; se < chip->se_per_xcc; se++)
			for (uint32_t sa = 0; sa < chip->sa_per_se; sa++)
				walk->arrays[walk->array_count++] = table[se % 4][sa + se / 4];
	}
}

static void write_entry(struct walk *walk, const struct cache_kind *kind, uint32_t slot,
			const uint32_t *map, uint32_t words)
{
	const struct fk_property rows[] = {
		{ "processor_id_low", walk->first_id + slot },
		{ "level", kind->level },
		{ "size", kind->size_kb },
		{ "cache_line_size", kind->line_size },
		{ "cache_lines_per_tag", 0 },
		{ "association", 0 },
		{ "latency", 0 },
		{ "type", kind->type },
	};
	char line[16 + MAX_MAP_WORDS * 64], *end = stpcpy(line, "sibling_map ");

	for (uint32_t bit = 0; bit < MIN(words, MAX_MAP_WORDS) * 32; bit++)
		end = stpcpy(end, map[bit / 32] >> bit % 32 & 1 ? "1," : "0,");
	end[-1] = '\n';
	fk_enter_node(walk->writer, walk->gpu->node, "caches/%u", walk->written++);
	fk_put_properties(walk->writer, rows, ARRAY_SIZE(rows), line);
}

/* An entry for each group of CU slots with an active member, relative to the first of those. */
static void write_level1(struct walk *walk, const struct cache_kind *kind)
{
	uint32_t width = walk->gpu->chip.cu_per_sa;

	for (uint32_t array = 0; array < walk->array_count; array++) {
		for (uint32_t cu = 0; cu < width; cu += kind->shared_by) {
			uint32_t map = walk->arrays[array] >> cu & low_bits(kind->shared_by), first;

			if (!map)
				continue;
			first = __builtin_ctz(map);
			map >>= first;
			write_entry(walk, kind, array * width + cu + first, &map, 1);
		}
	}
}

/* The map of an outer cache lags by one array: the first comes twice and the last never. */
static void write_outer(struct walk *walk, const struct cache_kind *kind)
{
	uint32_t map[MAX_ARRAYS + 1], first;

	if (!walk->arrays[0])
		return;
	first = __builtin_ctz(walk->arrays[0]);
	map[0] = walk->arrays[0] >> first;
	memcpy(map + 1, walk->arrays, sizeof(walk->arrays));
	write_entry(walk, kind, first, map, walk->array_count);
}

uint32_t fk_write_caches(struct fk_writer *writer, const struct fk_gpu *gpu, uint32_t first_id)
{
	const struct fk_chip *chip = &gpu->chip;
	const struct cache_kind kinds[] = {
		{ 1, chip->l1_kb, TYPE_DATA, 128, 1 },
		{ 1, chip->instruction_cache_kb, TYPE_INSTRUCTION, 64, 2 },
		{ 1, chip->scalar_cache_kb, TYPE_DATA, 64, 2 },
		{ 1, chip->gl1_kb, TYPE_DATA, 128, chip->cu_per_sa },
		{ 2, chip->l2_kb, TYPE_DATA, 128, 0 },
		{ 3, chip->l3_kb, TYPE_DATA, 64, 0 },
	};
	struct walk walk = { .writer = writer, .gpu = gpu, .first_id = first_id };

	list_arrays(&walk);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].size_kb)
			(kinds[i].level == 1 ? write_level1 : write_outer)(&walk, &kinds[i]);
	return walk.written;
}
