// SPDX-License-Identifier: MIT
#include "tools/kfdprof/monitor/prometheus.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>

#include "common/api.h"

/* Gives a series' value, or false if there is no such series. */
typedef bool gpu_metric(const struct gpu_entry *gpu, double *value);
typedef bool counter_metric(const struct counter_entry *counter, double *value);

static bool gpu_up(const struct gpu_entry *gpu, double *value)
{
	*value = gpu->up;
	return true;
}

static bool whole_device(const struct gpu_entry *gpu, double *value)
{
	*value = gpu->whole_device;
	return gpu->sampled;
}

static bool sample_time(const struct gpu_entry *gpu, double *value)
{
	*value = (double)gpu->time_ns / NS_PER_S;
	return gpu->sampled;
}

static bool last_value(const struct counter_entry *counter, double *value)
{
	*value = counter->last.value;
	return true;
}

static bool last_seconds(const struct counter_entry *counter, double *value)
{
	*value = (double)counter->last.window_ns / NS_PER_S;
	return true;
}

static bool total_events(const struct counter_entry *counter, double *value)
{
	*value = counter->total;
	return counter->last.raw;
}

static bool total_seconds(const struct counter_entry *counter, double *value)
{
	*value = (double)counter->total_ns / NS_PER_S;
	return counter->last.raw;
}

static const struct family {
	const char *name, *type, *help;
	gpu_metric *of_gpu;
	counter_metric *of_counter;
} families[] = {
	{ "up", "gauge", "Whether the GPU is being counted.", .of_gpu = gpu_up },
	{ "whole_device", "gauge", "Whether wave events of every process are seen.",
	  .of_gpu = whole_device },
	{ "sample_timestamp_seconds", "gauge", "When the last sample ended.",
	  .of_gpu = sample_time },
	{ "value", "gauge", "The last sample, summed over instances.", .of_counter = last_value },
	{ "window_seconds", "gauge", "How long the last sample counted.",
	  .of_counter = last_seconds },
	{ "events_total", "counter", "The events counted so far.", .of_counter = total_events },
	{ "counted_seconds_total", "counter", "How long those events were counted for.",
	  .of_counter = total_seconds },
};

static void print_header(FILE *file, const char *name, const char *type, const char *help)
{
	fprintf(file, "# HELP kfdprof_%s %s\n# TYPE kfdprof_%s %s\n", name, help, name, type);
}

static void print_label(FILE *file, const char *label, const char *text)
{
	fprintf(file, ",%s=\"", label);
	for (; *text; text++) {
		if (strchr("\\\"\n", *text))
			fputc('\\', file);
		fputc(*text == '\n' ? 'n' : *text, file);
	}
	fputc('"', file);
}

/* @label is one more besides the GPU's, or NULL. */
static void print_series(FILE *file, const char *name, const struct kfdprof_gpu_info *gpu,
			 const char *label, const char *text, double value)
{
	fprintf(file, "kfdprof_%s{node=\"%u\",pci=\"%s\",partition=\"%u\",target=\"%s\"", name,
		gpu->node, gpu->pci, gpu->partition, gpu->target_name);
	if (label)
		print_label(file, label, text);
	fprintf(file, "} %.17g\n", isnan(value) ? NAN : value);
}

static void print_gpu(FILE *file, const struct family *family, const struct gpu_entry *gpu,
		      const struct monitor_options *options)
{
	double value;

	if (family->of_gpu && family->of_gpu(gpu, &value))
		print_series(file, family->name, gpu->info, NULL, NULL, value);
	if (!family->of_counter || !gpu->sampled)
		return;
	for (size_t i = 0; i < options->names.count; i++)
		if (gpu->counters[i].last.window_ns &&
		    family->of_counter(&gpu->counters[i], &value))
			print_series(file, family->name, gpu->info, "counter",
				     options->names.names[i], value);
}

static void print_metrics(FILE *file, const struct ledger *ledger, bool paused)
{
	print_header(file, "paused", "gauge", "Whether the monitor has let go of the GPUs.");
	fprintf(file, "kfdprof_paused %d\n", paused);
	for (const struct family *family = families; family < families + ARRAY_SIZE(families);
	     family++) {
		print_header(file, family->name, family->type, family->help);
		for (size_t i = 0; i < ledger->gpu_count; i++)
			if (ledger->gpus[i].info)
				print_gpu(file, family, &ledger->gpus[i], ledger->options);
	}
	print_header(file, "caveat", "gauge", "A reason to doubt the last sample.");
	for (size_t i = 0; i < ledger->gpu_count; i++)
		for_each_set_bit(bit, ledger->gpus[i].sampled ? ledger->gpus[i].caveats : 0)
			print_series(file, "caveat", ledger->gpus[i].info, "caveat",
				     kfdprof_caveat_name(BIT(bit)), 1);
}

/* A new file beside the one that a path names, under a name that collectors do not read. */
struct replacement {
	char *target, *temporary;
	int fd;
};

static void drop_replacement(struct replacement *replacement)
{
	if (replacement->fd >= 0) {
		close(replacement->fd);
		unlink(replacement->temporary);
	}
	free(replacement->temporary);
	free(replacement->target);
}

static int begin_replacement(struct replacement *replacement, const char *path,
			     struct kfdprof_error *error)
{
	mode_t mask = umask(0);
	struct stat old;

	umask(mask);
	*replacement = (struct replacement){ .fd = -1 };
	if (stat(path, &old))
		old.st_mode = S_IFREG | (0666 & ~mask);
	if (!S_ISREG(old.st_mode))
		return failure(error, -EINVAL, "cannot replace %s: it is not a regular file", path);
	replacement->target = realpath(path, NULL) ?: strdup(path);
	if (!replacement->target ||
	    asprintf(&replacement->temporary, "%s.XXXXXX", replacement->target) < 0) {
		replacement->temporary = NULL;
		return no_memory(error);
	}
	replacement->fd = mkostemp(replacement->temporary, O_CLOEXEC);
	if (replacement->fd < 0 || fchmod(replacement->fd, old.st_mode & 0777))
		return failure(error, -errno, "cannot create a file beside %s: %m", path);
	return 0;
}

int prometheus_check(const char *path, struct kfdprof_error *error)
{
	__attribute__((cleanup(drop_replacement))) struct replacement replacement;

	return begin_replacement(&replacement, path, error);
}

int prometheus_write(const char *path, const struct ledger *ledger, bool paused,
		     struct kfdprof_error *error)
{
	__attribute__((cleanup(drop_replacement))) struct replacement replacement;
	int err = begin_replacement(&replacement, path, error);
	auto_fclose FILE *file = err ? NULL : fdopen(replacement.fd, "w");

	if (!file)
		return err ?: no_memory(error);
	replacement.fd = -1;
	print_metrics(file, ledger, paused);
	if (fflush(file) || ferror(file) || rename(replacement.temporary, replacement.target)) {
		err = failure(error, -errno, "cannot write %s: %m", path);
		unlink(replacement.temporary);
	}
	return err;
}
