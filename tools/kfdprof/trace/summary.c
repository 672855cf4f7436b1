// SPDX-License-Identifier: MIT
#include "tools/kfdprof/trace/summary.h"

#include <err.h>
#include <inttypes.h>
#include <sys/stat.h>

#include <kfdprof/decoder.h>
#include <kfdprof/trace_params.h>

#include "tools/kfdprof/decode/hotspots.h"
#include "tools/shared/table.h"
#include "tools/shared/trace_report.h"

#define MAX_DISPATCH_ROWS 20
#define MAX_ADVICE 3
#define HOTSPOT_ROWS 10
#define SECOND_ARRAY 0x80 /* in the decoder's CU numbers */

void trace_summary_hear(void *context, char **fields, size_t count)
{
	struct trace_summary *summary = context;
	struct trace_file file;

	if (count != TRACE_FIELDS || strcmp(fields[0], TRACE_REPORT) != 0)
		return;
	file = (struct trace_file){
		.dispatch = strtoull(fields[TRACE_DISPATCH], NULL, 10),
		.pid = strtoul(fields[TRACE_PID], NULL, 10),
		.gpu_id = strtoul(fields[TRACE_GPU_ID], NULL, 10),
		.rocr_index = strtoul(fields[TRACE_ROCR_INDEX], NULL, 10),
		.se = strtoul(fields[TRACE_SE], NULL, 10),
		.target = strtoul(fields[TRACE_TARGET], NULL, 10),
		.kernel = strdup(fields[TRACE_KERNEL]),
		.path = strdup(fields[TRACE_PATH]),
	};
	if (!file.kernel || !file.path ||
	    array_reserve(summary->files, summary->capacity, summary->count + 1))
		errx(EXIT_FAILURE, "out of memory");
	summary->files[summary->count++] = file;
}

/* Where one dispatch's waves ran, in the SEs that were traced. */
struct whereabouts {
	bool on_target;
	bool elsewhere;
	struct kfdprof_att_occupancy example; /* of a wave that could have been traced */
};

/* The first instruction settles it, so the rest of the trace is not read. */
static int on_insts(void *user, struct kfdprof_att_wave *wave unused_arg,
		    const struct kfdprof_att_inst *insts unused_arg, size_t count)
{
	struct whereabouts *waves = user;

	waves->on_target |= count > 0;
	return count ? -ECANCELED : 0;
}

static int on_occupancy(void *user, const struct kfdprof_att_occupancy *events, size_t count)
{
	struct whereabouts *waves = user;

	for (size_t i = 0; i < count && !waves->elsewhere; i++) {
		waves->elsewhere = !(events[i].cu & SECOND_ARRAY);
		waves->example = events[i];
	}
	return 0;
}

static void find_waves(const char *path, struct whereabouts *waves)
{
	const struct kfdprof_decoder_opts opts = {
		.size = sizeof(opts),
		.user = waves,
		.insts = on_insts,
		.occupancy = on_occupancy,
	};
	struct kfdprof_decoder *decoder;

	if (kfdprof_decoder_create(&opts, &decoder, NULL))
		errx(EXIT_FAILURE, "out of memory");
	kfdprof_decoder_read(decoder, path, NULL);
	kfdprof_decoder_destroy(decoder);
}

/* One CU, or pair, in every XCC: what an XCC without any does is not known. */
static void advise_queue_mask(struct kfdprof_gpu *gpu, const struct trace_file *file)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	uint32_t unit = kfdprof_cus_per_target(gpu);
	const struct kfdprof_cu cu = {
		.xcc = file->se / info->se_per_xcc,
		.se = file->se % info->se_per_xcc,
		.cu = file->target * unit,
	};
	const struct kfdprof_cu_map *map;
	int bit = kfdprof_cu_map(gpu, &map, NULL) ?: kfdprof_cu_to_bit(map, cu);

	if (bit >= 0)
		fprintf(stderr, "  to steer it onto the target, run with HSA_CU_MASK=%u:%u-%u\n",
			file->rocr_index, bit - cu.xcc, bit - cu.xcc + unit * info->xcc_count - 1);
}

static void advise(struct kfdprof_gpu *gpu, const struct trace_file *file,
		   const struct whereabouts *waves)
{
	warnx("dispatch %" PRIu64
	      " (%s) missed target CU %u of SE %u, so its trace has no instructions",
	      file->dispatch, file->kernel, file->target, file->se);
	if (waves->elsewhere)
		fprintf(stderr,
			"  to trace where it did run, add --target-cu %u --simd-select %u\n",
			waves->example.cu,
			kfdprof_gpu_info(gpu)->wave_size == 32 ? waves->example.simd : 0xf);
	else
		fprintf(stderr, "  try a larger grid, or more SEs with --se-mask\n");
	advise_queue_mask(gpu, file);
}

static bool same_dispatch(const struct trace_file *a, const struct trace_file *b)
{
	return a->pid == b->pid && a->dispatch == b->dispatch && a->gpu_id == b->gpu_id;
}

static void add_row(struct table *table, const struct trace_file *first,
		    const struct trace_file *end, const struct kfdprof_gpu *gpu, bool on_target)
{
	uint64_t se_mask = 0, bytes = 0;
	struct stat status;

	for (const struct trace_file *file = first; file < end; file++) {
		se_mask |= BIT(file->se);
		bytes += stat(file->path, &status) ? 0 : status.st_size;
	}
	table_cell(table, "%s", first->kernel);
	table_cell(table, "%" PRIu64, first->dispatch);
	table_cell(table, "%u", kfdprof_gpu_info(gpu)->node);
	table_cell(table, "%#" PRIx64, se_mask);
	table_cell(table, "%u", first->target);
	table_cell(table, "%" PRIu64, bytes);
	table_cell(table, "%s", on_target ? "yes" : "no");
}

/* Returns how many dispatches have instructions. */
static size_t print_dispatches(const struct trace_summary *summary, struct kfdprof *handle)
{
	const struct trace_file *last = summary->files + summary->count;
	struct table table = { .layout = "nrrrrrl" };
	size_t dispatches = 0, misses = 0;

	table_headings(&table, "Kernel,Dispatch,Node,SE mask,Target CU,Bytes,Instructions");
	for (const struct trace_file *first = summary->files, *end; first < last; first = end) {
		struct kfdprof_gpu *gpu = kfdprof_gpu_by_id(handle, first->gpu_id);
		struct whereabouts waves = {};

		for (end = first; end < last && same_dispatch(first, end); end++)
			if (!waves.on_target)
				find_waves(end->path, &waves);
		if (!gpu)
			continue;
		if (!waves.on_target && misses++ < MAX_ADVICE)
			advise(gpu, first, &waves);
		if (dispatches++ < MAX_DISPATCH_ROWS)
			add_row(&table, first, end, gpu, waves.on_target);
	}
	if (misses > MAX_ADVICE)
		warnx("%zu of %zu dispatches missed their target", misses, dispatches);
	table_print(&table, stdout);
	if (dispatches > MAX_DISPATCH_ROWS)
		printf("and %zu more dispatches\n", dispatches - MAX_DISPATCH_ROWS);
	return dispatches - misses;
}

void trace_summary_finish(struct trace_summary *summary, struct kfdprof *handle)
{
	auto_free char **paths = calloc(summary->count + 1, sizeof(char *));

	if (!paths)
		errx(EXIT_FAILURE, "out of memory");
	for (size_t i = 0; i < summary->count; i++)
		paths[i] = summary->files[i].path;
	if (summary->count && print_dispatches(summary, handle)) {
		putchar('\n');
		print_hotspots(stdout, paths, summary->count, HOTSPOT_ROWS);
	}
	for (size_t i = 0; i < summary->count; i++) {
		free(summary->files[i].kernel);
		free(summary->files[i].path);
	}
	free(summary->files);
}
