// SPDX-License-Identifier: MIT
#include "tools/shared/options.h"

#include <ctype.h>
#include <err.h>
#include <inttypes.h>

#include "common/util.h"

/* The power of two that @unit stands for, or -1. */
static int unit_shift(const char *unit)
{
	static const char letters[] = "KMG";
	const char *letter = *unit ? strchr(letters, toupper((unsigned char)*unit)) : NULL;

	if (letter)
		unit += 1 + !strcasecmp(unit + 1, "iB");
	if (*unit && strcasecmp(unit, "B") != 0)
		return -1;
	return letter ? 10 * (int)(letter - letters + 1) : 0;
}

static uint64_t parse(struct argp_state *state, const char *option, const char *text, uint64_t min,
		      uint64_t max, bool with_unit)
{
	uint64_t number;
	char *end;
	int shift;

	errno = 0;
	number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	shift = *end && !with_unit ? -1 : unit_shift(end + strspn(end, " "));
	if (!isdigit((unsigned char)*text) || errno || shift < 0 || number > max >> shift ||
	    number << shift < min) {
		argp_error(state, "%s takes a %s from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
			   with_unit ? "size (K, M and G allowed)" : "whole number", min, max,
			   text);
		return min;
	}
	return number << shift;
}

uint64_t option_number(struct argp_state *state, const char *option, const char *text, uint64_t min,
		       uint64_t max)
{
	return parse(state, option, text, min, max, false);
}

uint64_t option_size(struct argp_state *state, const char *option, const char *text, uint64_t min,
		     uint64_t max)
{
	return parse(state, option, text, min, max, true);
}

struct gpu_selection gpus_select(const char *selector)
{
	struct gpu_selection selection = {};
	struct kfdprof_error error;
	struct kfdprof_gpu *gpu;
	int code;

	if (kfdprof_open(NULL, &selection.handle, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	if (!kfdprof_gpu_count(selection.handle))
		errx(EXIT_FAILURE, "this machine shows no AMD GPU; kfdprof-probe may say why");
	selection.gpus = calloc(kfdprof_gpu_count(selection.handle), sizeof(struct kfdprof_gpu *));
	if (!selection.gpus)
		errx(EXIT_FAILURE, "out of memory");
	code = selector ? kfdprof_selector_check(selection.handle, selector, &error) : 0;
	if (code)
		errx(code == -EINVAL ? argp_err_exit_status : EXIT_FAILURE, "--gpu: %s",
		     error.message);
	for (size_t i = 0; (gpu = kfdprof_gpu_at(selection.handle, i)); i++)
		if (!selector || kfdprof_gpu_matches(gpu, selector, NULL) > 0)
			selection.gpus[selection.count++] = gpu;
	return selection;
}

bool gpus_first_of_kind(const struct gpu_selection *selection, size_t index)
{
	uint32_t target = kfdprof_gpu_info(selection->gpus[index])->target;

	for (size_t i = 0; i < index; i++)
		if (kfdprof_gpu_info(selection->gpus[i])->target == target)
			return false;
	return true;
}

void gpus_release(struct gpu_selection *selection)
{
	free(selection->gpus);
	kfdprof_close(selection->handle);
}
