// SPDX-License-Identifier: MIT
/* The report for people. */
#include <ctype.h>

#include "tools/probe/probe.h"

#define PAGE_WIDTH 100
#define DETAIL_COLUMN 27

static const char *or_dash(struct json_object *object, const char *key)
{
	return text_member(object, key) ?: "-";
}

/* Prints @text from column @indent, where the cursor is, breaking it at spaces. */
static void print_wrapped(int indent, const char *text)
{
	int column = indent;

	while (*text) {
		int word = strcspn(text, " ");

		if (column > indent && column + 1 + word > PAGE_WIDTH)
			column = printf("\n%*s", indent, "") - 1;
		column += printf("%s%.*s", column > indent ? " " : "", word, text);
		text += word + strspn(text + word, " ");
	}
	putchar('\n');
}

/* Copies @text with whatever identifies @gpu replaced, so that it holds for every GPU like it. */
static void write_generic(FILE *out, const char *text, struct json_object *gpu)
{
	char render[32], node[32];
	const char *const swaps[][2] = {
		{ text_member(gpu, "pci"), "<pci>" },
		{ render, "<render>" },
		{ node, "the node" },
	};

	snprintf(render, sizeof(render), "renderD%u", number_member(gpu, "render_minor"));
	snprintf(node, sizeof(node), "node %u", number_member(gpu, "node"));
	for (size_t length; *text; text += length ?: 1) {
		length = 0;
		for (size_t i = 0; i < ARRAY_SIZE(swaps) && !length; i++) {
			size_t size = swaps[i][0] ? strlen(swaps[i][0]) : 0;

			if (size && !strncmp(text, swaps[i][0], size) && !isdigit(text[size])) {
				fputs(swaps[i][1], out);
				length = size;
			}
		}
		if (!length)
			fputc(*text, out);
	}
}

static char *generic_text(const char *text, struct json_object *gpu)
{
	char *result = NULL;
	size_t size;
	FILE *out = open_memstream(&result, &size);

	if (out) {
		write_generic(out, text, gpu);
		fclose(out);
	}
	return result;
}

static char *likeness_key(struct json_object *gpu)
{
	static const char *const shared[] = {
		"target",	"pci_id",	    "cu_count",		 "xcc_count", "se_count",
		"sa_per_se",	"cu_per_sa",	    "mec_firmware",	 "ptl_state", "features",
		"sos_firmware", "virtual_function", "performance_level", "self_test",
	};
	struct json_object *values = json_object_new_array();
	char *key;

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		json_object_array_add(values, json_object_get(member(gpu, shared[i])));
	key = generic_text(json_object_to_json_string(values), gpu);
	json_object_put(values);
	return key;
}

static void print_about(struct json_object *gpus, int indent, const char *text)
{
	auto_free char *generic = length_of(gpus) > 1 ? generic_text(text, element(gpus, 0)) : NULL;

	print_wrapped(indent, generic ?: text);
}

/* The first verdict of @verdicts that says what @verdict says. */
static const char *first_alike(struct json_object *verdicts, struct json_object *verdict)
{
	json_object_object_foreach(verdicts, name, other) {
		if (json_object_equal(other, verdict))
			return name;
	}
	return NULL;
}

static void print_verdicts(struct json_object *gpus, const char *section, const char *status_key)
{
	struct json_object *verdicts = member(element(gpus, 0), section);

	json_object_object_foreach(verdicts, name, verdict) {
		const char *detail = text_member(verdict, "detail");
		const char *fix = text_member(verdict, "fix");

		printf("  %-15s %-*s", name, detail ? 9 : 0, or_dash(verdict, status_key));
		if (fix && first_alike(verdicts, verdict) != name) {
			printf("as for %s\n", first_alike(verdicts, verdict));
			continue;
		}
		print_about(gpus, DETAIL_COLUMN, detail ?: "");
		if (fix)
			print_about(gpus, printf("%*s", DETAIL_COLUMN, "fix: "), fix);
	}
}

static void print_identities(struct json_object *gpus)
{
	printf("\n  node  gpu_id  pci           partition  render      ROCr  HIP\n");
	for (size_t i = 0; i < length_of(gpus); i++) {
		struct json_object *gpu = element(gpus, i);
		const char *minor = number_member(gpu, "render_minor")
					    ? text_member(gpu, "render_minor")
					    : NULL;

		printf("  %-5s %-7s %-13s %-10s %-7s%-4s %-5s %s\n", or_dash(gpu, "node"),
		       or_dash(gpu, "gpu_id"), or_dash(gpu, "pci"), or_dash(gpu, "partition"),
		       minor ? "renderD" : "-", minor ?: "", or_dash(gpu, "rocr_device"),
		       or_dash(gpu, "hip_device"));
	}
}

static void print_fact(const char *label, struct json_object *gpu, const char *key)
{
	if (text_member(gpu, key))
		printf("%s%s", label, text_member(gpu, key));
}

static void print_group(struct json_object *gpus)
{
	struct json_object *gpu = element(gpus, 0);

	printf("\n%zu x %s", length_of(gpus), text_member(gpu, "target") ?: "unknown target");
	print_fact(", ", gpu, "name");
	print_fact(", PCI id ", gpu, "pci_id");
	if (json_object_get_boolean(member(gpu, "virtual_function")))
		printf(", virtual function");
	printf("\n  CUs %s, XCCs %s, SEs %s", or_dash(gpu, "cu_count"), or_dash(gpu, "xcc_count"),
	       or_dash(gpu, "se_count"));
	print_fact("; MEC firmware ", gpu, "mec_firmware");
	print_fact("; SOS firmware ", gpu, "sos_firmware");
	print_fact("; level ", gpu, "performance_level");
	if (strcmp(or_dash(gpu, "ptl_state"), "absent") != 0)
		print_fact("; PTL ", gpu, "ptl_state");
	putchar('\n');
	print_identities(gpus);
	putchar('\n');
	print_verdicts(gpus, "features", "status");
	print_cu_maps(gpus);
	if (member(gpu, "self_test")) {
		printf("\n  Self-test\n");
		print_verdicts(gpus, "self_test", "result");
	}
}

static void print_driver(struct json_object *driver)
{
	struct json_object *access = member(driver, "access");

	if (!text_member(driver, "kfd_version")) {
		print_wrapped(printf("Driver: "), or_dash(access, "detail"));
		if (text_member(access, "fix"))
			print_wrapped(printf("   fix: "), text_member(access, "fix"));
	} else if (text_member(driver, "profiler_request")) {
		printf("Driver: KFD %s; profiler ioctl %s (%s layout, version %s)\n",
		       text_member(driver, "kfd_version"), text_member(driver, "profiler_request"),
		       or_dash(driver, "dialect"), or_dash(driver, "profiler_version"));
	} else {
		printf("Driver: KFD %s; no profiler ioctl\n", text_member(driver, "kfd_version"));
	}
}

static char *detail_key(struct json_object *node)
{
	return strdup(or_dash(node, "detail"));
}

static void print_skipped_nodes(struct json_object *nodes)
{
	struct json_object *groups = group_gpus(nodes, detail_key);

	json_object_object_foreach(groups, detail, alike) {
		printf("Left out ");
		print_node_list(alike);
		printf(": %s\n", detail);
		if (!strcmp(or_dash(element(alike, 0), "reason"), "hidden"))
			printf("   fix: ask the scheduler for those GPUs, or give the container their render nodes\n");
	}
	json_object_put(groups);
}

void print_report(struct json_object *root)
{
	struct json_object *groups = group_gpus(member(root, "gpus"), likeness_key);

	print_driver(member(root, "driver"));
	print_skipped_nodes(member(root, "skipped_nodes"));
	json_object_object_foreach(groups, key, alike) {
		(void)key;
		print_group(alike);
	}
	if (!json_object_object_length(groups))
		printf("\nNo AMD GPU can be profiled here. To try kfdprof on a fake one:\n\n"
		       "    fakekfd -- kfdprof-probe\n");
	json_object_put(groups);
}
