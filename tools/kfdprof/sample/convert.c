// SPDX-License-Identifier: MIT
#include "tools/kfdprof/sample/convert.h"

#include <err.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "tools/kfdprof/sample/rows.h"
#include "tools/shared/sample_spool.h"

#define MAX_ID BIT(28)

struct conversion {
	struct profile *profile;
	struct csv csv, json; /* without JSON its descriptor is -1 */
	struct csv_names names;
	struct by_id programs, kernels;
	struct kernel *no_kernel;
};

static void remember(struct by_id *table, uint32_t id, void *item)
{
	*(void **)or_exit(by_id_slot(table, id)) = item;
}

static void add_code(struct conversion *conversion, uint32_t id, const void *image, size_t size)
{
	struct kfdprof_error error;
	struct program *program = profile_program(conversion->profile, image, size, &error);

	if (!program)
		warnx("warning: code object %u: %s", id, error.message);
	remember(&conversion->programs, id, program);
}

/* A sample of no known dispatch, such as a runtime's copy, goes by the function that it is in. */
static struct kernel *kernel_by_code(struct conversion *conversion, const struct program *program,
				     uint64_t address)
{
	const struct kfdprof_symbol *function =
		program ? kfdprof_code_symbol(program->code, address) : NULL;

	return function ? profile_kernel(conversion->profile, function->name)
			: conversion->no_kernel;
}

static void add_sample(struct conversion *conversion, uint32_t node,
		       const struct kfdprof_sample *sample, uint32_t kernel_id)
{
	struct program *program = by_id_get(&conversion->programs, sample->code_id);
	struct row row = { sample, node, by_id_get(&conversion->kernels, kernel_id), NULL };
	struct profile *profile = conversion->profile;

	if (!row.kernel)
		row.kernel = kernel_by_code(conversion, program, sample->offset);
	if (!row.kernel->selected) {
		profile->filtered_out++;
		return;
	}
	if (program)
		row.site = profile_site(profile, program, sample->offset);
	profile_count(profile, sample, row.kernel, row.site);
	write_csv_row(&conversion->csv, &row, profile->stochastic ? &conversion->names : NULL);
	if (conversion->json.fd >= 0)
		write_json_row(&conversion->json, &row, profile->stochastic);
}

static bool add_batch(struct conversion *conversion, const struct spool_batch *batch, size_t size)
{
	const struct kfdprof_sample *samples = (const void *)(batch + 1);
	const uint32_t *kernel_ids;

	if (size < sizeof(*batch) ||
	    size != sizeof(*batch) + batch->count * (sizeof(*samples) + sizeof(*kernel_ids)))
		return false;
	kernel_ids = (const void *)(samples + batch->count);
	for (size_t i = 0; i < batch->count; i++) {
		if (samples[i].issue_type >= KFDPROF_ISSUE_TYPES ||
		    samples[i].stall_reason >= KFDPROF_STALL_REASONS)
			return false;
		add_sample(conversion, batch->node, &samples[i], kernel_ids[i]);
	}
	conversion->profile->totals.invalid += batch->invalid;
	conversion->profile->totals.lost += batch->lost;
	csv_flush(&conversion->csv);
	csv_flush(&conversion->json);
	return true;
}

/* Returns whether the record makes sense. */
static bool add_record(struct conversion *conversion, const struct spool_header *header,
		       const char *bytes)
{
	if (header->id >= MAX_ID)
		return false;
	switch (header->kind) {
	case SPOOL_CODE:
		add_code(conversion, header->id, bytes, header->size);
		return true;
	case SPOOL_KERNEL:
		if (!header->size || bytes[header->size - 1])
			return false;
		remember(&conversion->kernels, header->id,
			 profile_kernel(conversion->profile, bytes));
		return true;
	case SPOOL_SAMPLES:
		return add_batch(conversion, (const void *)bytes, header->size);
	default:
		return header->kind == SPOOL_START && header->id == SPOOL_VERSION;
	}
}

/* A last record that is cut short is normal: the process was killed, or is still running. */
static bool read_records(struct conversion *conversion, FILE *spool, uint64_t file_size)
{
	size_t capacity = 256 << 10;
	auto_free char *bytes = or_exit(malloc(capacity));
	struct spool_header header;

	while (fread(&header, sizeof(header), 1, spool) && header.size <= file_size) {
		if (header.size > capacity)
			bytes = or_exit(realloc(bytes, capacity = header.size));
		if (fread(bytes, 1, header.size, spool) != header.size)
			break;
		if (!add_record(conversion, &header, bytes))
			return false;
	}
	return true;
}

static bool read_spool(struct conversion *conversion, const char *path)
{
	FILE *spool = fopen(path, "re");
	struct stat status;
	bool readable = spool && !fstat(fileno(spool), &status);
	bool sound = readable && read_records(conversion, spool, status.st_size);

	readable = readable && !ferror(spool);
	if (!readable)
		warn("cannot read %s", path);
	else if (!sound)
		warnx("%s is damaged, or comes from another version of kfdprof", path);
	if (spool)
		fclose(spool);
	return readable && sound;
}

/* The file is new and empty. Truncating it anyway would make ext4 write it all out on closing. */
static struct csv open_rows(const char *path)
{
	int fd = path ? open(path, O_WRONLY | O_CLOEXEC) : -1;

	return (struct csv){ .fd = fd, .failed = fd < 0 && path ? -errno : 0 };
}

static bool close_rows(struct csv *rows, const char *path)
{
	int err = path ? csv_close(rows) : 0;

	if (err)
		warnx("cannot write %s: %s", path, strerror(-err));
	return !err;
}

bool convert_spool(struct profile *profile, const char *spool_path, const char *csv_path,
		   const char *json_path)
{
	struct conversion conversion = {
		.profile = profile,
		.csv = open_rows(csv_path),
		.json = open_rows(json_path),
		.no_kernel = profile_kernel(profile, ""),
	};
	bool ok;

	csv_names_init(&conversion.names);
	write_csv_header(&conversion.csv, profile->stochastic);
	ok = read_spool(&conversion, spool_path);
	ok &= close_rows(&conversion.csv, csv_path);
	ok &= close_rows(&conversion.json, json_path);
	free(conversion.programs.items);
	free(conversion.kernels.items);
	return ok;
}
