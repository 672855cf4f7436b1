// SPDX-License-Identifier: MIT
#include "tools/inject/filter.h"

static int read_pattern(struct pattern *pattern, const char *key)
{
	const char *text = inject_setting(key);

	pattern->given = text && !regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB);
	return text && !pattern->given ? -EINVAL : 0;
}

int kernel_filter_init(struct kernel_filter *filter, struct kfdprof_error *error)
{
	int err = read_pattern(&filter->include, "INCLUDE") ?:
		read_pattern(&filter->exclude, "EXCLUDE") ?:
		ranges_add(&filter->iterations, inject_setting("ITERATIONS") ?: "");

	return err ? failure(error, err, "cannot set up the choice of kernels") : 0;
}

void kernel_filter_free(struct kernel_filter *filter)
{
	if (filter->include.given)
		regfree(&filter->include.regex);
	if (filter->exclude.given)
		regfree(&filter->exclude.regex);
	free(filter->iterations.items);
	free(filter->kernels);
}

static bool matches(const struct pattern *pattern, const struct kfdprof_hsa_kernel *kernel)
{
	return !regexec(&pattern->regex, kernel->name, 0, NULL, 0) ||
	       !regexec(&pattern->regex, kernel->symbol, 0, NULL, 0);
}

bool kernel_filter_takes(struct kernel_filter *filter, const struct kfdprof_hsa_kernel *kernel)
{
	struct filtered_kernel *seen;

	/* Out of memory, a row too many is better than one lost. */
	if (array_reserve(filter->kernels, filter->capacity, kernel->id + 1))
		return true;
	while (filter->count <= kernel->id)
		filter->kernels[filter->count++] = (struct filtered_kernel){};
	seen = &filter->kernels[kernel->id];
	if (!seen->dispatches++)
		seen->wanted = (!filter->include.given || matches(&filter->include, kernel)) &&
			       !(filter->exclude.given && matches(&filter->exclude, kernel));
	return seen->wanted &&
	       (!filter->iterations.count || ranges_contain(&filter->iterations, seen->dispatches));
}
