// SPDX-License-Identifier: MIT
#include "tools/inject/counters/rows.h"

#include <fcntl.h>
#include <pthread.h>

#include "tools/inject/inject.h"
#include "tools/shared/counter_csv.h"
#include "tools/shared/csv.h"

/* rocprofv3 reports LDS in whole blocks. */
#define LDS_BLOCK_SIZE 512

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct csv csv = { .fd = -1 };
static pid_t pid;

/* A job's output_file takes the place of the process id, for the first process to ask. */
static int create_named_file(const char *prefix, struct kfdprof_error *error)
{
	char name[NAME_MAX + 1], path[PATH_MAX];
	int fd;

	snprintf(name, sizeof(name), "%s_" COUNTER_CSV_NAME, prefix);
	snprintf(path, sizeof(path), "%s/%s", inject_setting("DIRECTORY"), name);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return inject_create_file(name, error);
	inject_report(RUN_REPORT_FILE "\t%s", path);
	return fd;
}

static void create_file(void)
{
	const char *prefix = inject_setting("FILE_PREFIX");
	struct kfdprof_error error;

	pid = getpid();
	csv.fd = prefix ? create_named_file(prefix, &error)
			: inject_create_file(COUNTER_CSV_NAME, &error);
	if (csv.fd < 0) {
		csv.failed = csv.fd;
		inject_fail("%s", error.message);
	}
	csv_header(&csv, COUNTER_CSV_HEADER);
}

static void add_dispatch_columns(const struct kfdprof_hsa_dispatch *dispatch)
{
	const struct kfdprof_hsa_kernel *kernel = dispatch->kernel;
	char agent[24];

	snprintf(agent, sizeof(agent), "Agent %u", kfdprof_gpu_info(dispatch->agent->gpu)->node);
	csv_number(&csv, dispatch->id); /* no API calls are traced, so it correlates with itself */
	csv_number(&csv, dispatch->id);
	csv_text(&csv, agent);
	csv_number(&csv, dispatch->queue_id);
	csv_number(&csv, pid);
	csv_number(&csv, dispatch->thread_id);
	csv_number(&csv, dispatch->grid[0] * dispatch->grid[1] * dispatch->grid[2]);
	csv_number(&csv, kernel->id);
	csv_text(&csv, kernel->name);
	csv_number(&csv, (uint64_t)dispatch->workgroup[0] * dispatch->workgroup[1] *
				 dispatch->workgroup[2]);
	csv_number(&csv, ROUND_UP((uint64_t)dispatch->group_segment_size, LDS_BLOCK_SIZE));
	csv_number(&csv, dispatch->private_segment_size);
	csv_number(&csv, kernel->vgpr_count);
	csv_number(&csv, kernel->accum_vgpr_count);
	csv_number(&csv, kernel->sgpr_count);
}

static void add_rows(const struct kfdprof_hsa_dispatch *dispatch,
		     const struct kfdprof_reading *reading)
{
	const struct kfdprof_plan_output *output;
	size_t start = csv.used, end;

	add_dispatch_columns(dispatch);
	end = csv.used;
	for (size_t i = 0; (output = kfdprof_plan_output(reading->pass->plan, i)); i++) {
		if (i)
			csv_repeat(&csv, start, end);
		csv_text(&csv, output->def->name);
		csv_real(&csv, kfdprof_plan_total(output, reading->values));
		csv_number(&csv, dispatch->start_ns);
		csv_number(&csv, dispatch->end_ns);
		csv_end_row(&csv);
	}
}

static void check_writing(int err)
{
	if (err)
		inject_fail("cannot write " COUNTER_CSV_NAME ", so rows are lost: %s",
			    strerror(-err));
}

void counter_rows_write(const struct kfdprof_hsa_dispatch *dispatch,
			const struct kfdprof_reading *reading)
{
	pthread_mutex_lock(&lock);
	if (csv.fd < 0 && !csv.failed)
		create_file();
	if (!csv.failed) {
		add_rows(dispatch, reading);
		check_writing(csv_flush(&csv));
	}
	pthread_mutex_unlock(&lock);
}

void counter_rows_close(void)
{
	bool reported = csv.failed;
	int err = csv.fd < 0 ? 0 : csv_close(&csv);

	check_writing(reported ? 0 : err);
}
