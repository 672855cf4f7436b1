// SPDX-License-Identifier: MIT
/* Draws the active CUs: a row for each XCC, and in it a block for each SE. */
#include "tools/probe/probe.h"

#define SES_PER_ROW 4

static void print_array(const char *mask, unsigned int slots)
{
	unsigned long active = mask ? strtoul(mask, NULL, 16) : 0;

	for (unsigned int cu = 0; cu < slots; cu++)
		putchar(!mask ? '?' : active & BIT(cu) ? '#' : '.');
}

static void print_map(struct json_object *alike)
{
	struct json_object *gpu = element(alike, 0);
	struct json_object *arrays = member(member(gpu, "cu_mask"), "arrays");
	unsigned int ses = number_member(gpu, "se_count") / number_member(gpu, "xcc_count");
	size_t first_row = MIN(ses, SES_PER_ROW) * number_member(gpu, "sa_per_se");

	for (size_t i = 0; i < length_of(arrays); i++) {
		struct json_object *array = element(arrays, i);
		unsigned int se = number_member(array, "se"), sa = number_member(array, "sa");

		if (!sa && se % SES_PER_ROW == 0)
			printf("%s    XCC %u  SE %u-%u ", i ? "\n" : "",
			       number_member(array, "xcc"), se, MIN(se + SES_PER_ROW, ses) - 1);
		putchar(sa ? '/' : ' ');
		print_array(text_member(array, "mask"), number_member(gpu, "cu_per_sa"));
		if (i + 1 == first_row) {
			printf("   ");
			print_node_list(alike);
		}
	}
	putchar('\n');
}

static char *mask_key(struct json_object *gpu)
{
	return strdup(json_object_to_json_string(member(member(gpu, "cu_mask"), "arrays")));
}

static char *source_key(struct json_object *gpu)
{
	return strdup(text_member(member(gpu, "cu_mask"), "source") ?: "nowhere");
}

/* Partitions that are alike can still be read by different routes. */
static void print_heading(struct json_object *gpus)
{
	struct json_object *sources = group_gpus(gpus, source_key);
	const char *lead = "\n  CUs, from ";

	json_object_object_foreach(sources, source, alike) {
		(void)alike;
		printf("%s%s", lead, source);
		lead = " and ";
	}
	printf(" (CU 0 first; # active, . harvested, ? unknown%s)\n",
	       number_member(element(gpus, 0), "sa_per_se") > 1 ? "; / between arrays" : "");
	json_object_put(sources);
}

void print_cu_maps(struct json_object *gpus)
{
	struct json_object *groups;

	if (!text_member(member(element(gpus, 0), "cu_mask"), "source"))
		return;
	print_heading(gpus);
	groups = group_gpus(gpus, mask_key);
	json_object_object_foreach(groups, key, alike) {
		(void)key;
		print_map(alike);
	}
	json_object_put(groups);
}
