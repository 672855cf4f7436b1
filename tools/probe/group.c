// SPDX-License-Identifier: MIT
/* Folding GPUs that are alike. */
#include <err.h>

#include "tools/probe/probe.h"

struct json_object *group_gpus(struct json_object *gpus, char *(*key_of)(struct json_object *gpu))
{
	struct json_object *groups = json_object_new_object();

	for (size_t i = 0; i < length_of(gpus); i++) {
		auto_free char *key = key_of(element(gpus, i));

		if (!key)
			errx(EXIT_FAILURE, "out of memory");
		if (!member(groups, key))
			json_object_object_add(groups, key, json_object_new_array());
		json_object_array_add(member(groups, key), json_object_get(element(gpus, i)));
	}
	return groups;
}

void print_node_list(struct json_object *gpus)
{
	size_t count = length_of(gpus);

	printf(count == 1 ? "node " : "nodes ");
	for (size_t first = 0, end; first < count; first = end) {
		unsigned int node = number_member(element(gpus, first), "node");

		for (end = first + 1; end < count; end++)
			if (number_member(element(gpus, end), "node") != node + (end - first))
				break;
		printf("%s%u", first ? ", " : "", node);
		if (end - first > 1)
			printf("-%zu", node + (end - first) - 1);
	}
}
